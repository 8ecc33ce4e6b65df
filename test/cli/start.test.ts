import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadConfig } from '#src/app/config/load.js';
import { secretsOf } from '#src/app/config/secrets.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { runBudan } from '../support/processes.ts';
import { World } from '../support/world.ts';

test('init writes a private, working configuration with fresh secrets, and never overwrites one', async () => {
  const folders = [temporaryFolder(), temporaryFolder()];
  for (const cwd of folders) expect(await runBudan(['init'], { cwd })).toMatchObject({ code: 0 });
  const [file, other] = folders.map((folder) => join(folder, 'budan.yaml'));
  const secrets = [file, other].flatMap((path) => secretsOf(loadConfig(path, {}))).filter(Boolean);
  expect([secrets.length, new Set(secrets).size]).toEqual([10, 10]);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const text = readFileSync(file, 'utf8');
  expect(await runBudan(['init'], { cwd: folders[0] })).toMatchObject({ code: 1 });
  expect(readFileSync(file, 'utf8')).toBe(text);
  expect(await runBudan(['orders', 'list', '--json', '--config', file])).toMatchObject({
    code: 0,
    stdout: '[]\n',
  });
  expect(statSync(join(folders[0], 'data/budan.db')).mode & 0o777).toBe(0o600);
});

test.each([
  [{ quietPeriode: '1m' }, 'quietPeriode'],
  [{ jobs: { 'retry-failed-order': 'off' } }, 'jobs.retry-failed-order is not a job'],
  [{ admin: { token: '${BUDAN_TEST_UNSET}' } }, 'BUDAN_TEST_UNSET'],
])('serve exits with 2 on %j, and creates no database', async (settings, name) => {
  const world = await World.create(settings);
  expect(await world.cli('serve')).toMatchObject({ code: 2, stderr: expect.stringContaining(name) });
  expect(existsSync(join(world.folder, 'budan.db'))).toBe(false);
});

test.each([[['serve']], [['orders', 'lsit']], [['orders', 'show']], [[]]])(
  '%j in an empty folder is exit 2',
  async (args) => {
    expect(await runBudan(args, { cwd: temporaryFolder() })).toMatchObject({ code: 2, stdout: '' });
  },
);

test('serve exits with 1 if its port is taken', async () => {
  const world = await World.create();
  world.configure({ listen: new URL(world.platforms.shop.url).host });
  expect(await world.cli('serve')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot listen on'),
  });
});
