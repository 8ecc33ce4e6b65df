import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';

const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function afterTest(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'budan-test-'));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
