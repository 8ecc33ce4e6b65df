import { readFileSync } from 'node:fs';

export const { version: VERSION, description: DESCRIPTION } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
) as { version: string; description: string };
