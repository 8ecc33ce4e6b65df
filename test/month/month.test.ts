import { expect, test } from '@jest/globals';
import { launch } from '../support/processes.ts';

test('four days of three suppliers and two platforms reconcile to the fen', async () => {
  const run = launch(process.execPath, [
    'test/month/main.js',
    '--orders',
    '8000',
    '--days',
    '4',
    '--database',
    'sqlite',
  ]);
  expect(await run.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /82 differences of 8 kinds were planted; each is found once[^]*shop: listed/,
    ),
  });
}, 400_000);
