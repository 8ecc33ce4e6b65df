import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

/** Found by name, since this file is bundled to another depth. */
const MANIFEST = pathToFileURL(createRequire(import.meta.url).resolve('#manifest'));

export const { version: VERSION, description: DESCRIPTION } = JSON.parse(
  readFileSync(MANIFEST, 'utf8'),
) as Record<'version' | 'description', string>;

export function packageFile(path: string): URL {
  return new URL(path, MANIFEST);
}
