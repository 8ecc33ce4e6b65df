import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { packageFile } from '../../lib/manifest.js';
import type { CommonOptions } from './options.js';

const EXAMPLE = packageFile('config/example.yaml');

export function init({ config: file }: CommonOptions): void {
  if (existsSync(file)) throw new Error(`${file} already exists, and was left as it is`);
  const text = readFileSync(EXAMPLE, 'utf8')
    .replace(/\$\{\w+_SIGNING_SECRET\}/g, () => `whsec_${randomBytes(32).toString('base64')}`)
    .replace(/\$\{BUDAN_CARD_KEY\}/g, () => randomBytes(32).toString('base64'))
    .replace(/\$\{(BUDAN_ADMIN|SHOP|OWN)_TOKEN\}/g, () => randomBytes(24).toString('hex'));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
  console.log(`Wrote ${file}. Put in your platforms, suppliers and products, then run \`budan serve\`.`);
}
