import { expect, test } from '@jest/globals';
import { serverBinary } from '../support/mysql-server.js';
import { launch } from '../support/processes.ts';

async function expectCleanRun(database: string) {
  const run = launch(process.execPath, ['test/chaos/main.js', '--orders', '5000', '--database', database]);
  expect(await run.ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /5000 acknowledged[^]*lost 0, chargedTwice 0, falselyReported 0, notNotified 0, cardsSoldTwice 0, wrongCards 0, cardsUndelivered 0[^]* [1-9]\d* codes bought, [1-9]\d* sold from stock.*misplaced 0/,
    ),
  });
}

(serverBinary ? test : test.skip)(
  'three nodes on MySQL keep the promises through one blow of each kind',
  () => expectCleanRun('mysql'),
  400_000,
);

test(
  'one node on SQLite keeps the promises through one blow of each kind',
  () => expectCleanRun('sqlite'),
  400_000,
);
