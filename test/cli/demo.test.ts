import { expect, test } from '@jest/globals';
import { isClean, Ledger } from '#src/sandbox/ledger.js';
import { describeMysql, newMysqlDatabase } from '../support/databases.ts';
import { launch, launchBudan, runBudan } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';

const CLEAN = 'None lost, none charged twice, all notified.';

test('demo --keep repairs its orders, stays up, and prints commands that work', async () => {
  const demo = launchBudan(['demo', '--keep']);
  const [, curl, show] = await eventually(
    () => [.../(curl .*)\n +(node .*)\n/.exec(demo.output.stdout)],
    50_000,
  );
  expect(demo.output.stdout).toContain(CLEAN);
  expect(demo.output.stdout).toContain('different 5.\nFound exactly those.');
  expect(demo.output.stdout).toMatch(/juhe send: unknown[^]*CHARGED_NOTIFIED at juhe after \d retries/);
  expect(demo.output.stdout).toMatch(/208517[^]*^31000\d+ +✓ CHARGED_NOTIFIED at jisu/m);

  const shell = async (line) => (await launch('sh', ['-c', line]).ended).stdout;
  await eventually(async () => expect(await shell(curl)).toContain('"ACCEPT"'));
  await eventually(async () => expect(await shell(show)).toContain('_NOTIFIED'));
  demo.child.kill('SIGINT');
  expect(await demo.ended).toMatchObject({ code: 0, stderr: '' });
});

describeMysql('on MySQL', () => {
  test('demo passes, and then refuses the database because it holds orders', async () => {
    const args = ['demo', '--database', await newMysqlDatabase()];
    expect(await runBudan(args)).toMatchObject({ code: 0, stdout: expect.stringContaining(CLEAN) });
    expect(await runBudan(args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already holds orders'),
    });
  });
});

test.each([
  ['lost', 0, []],
  ['notNotified', 1, []],
  ['chargedTwice', 2, ['succeeded']],
  ['falselyReported', 1, ['failed']],
  ['falselyReported', 0, ['succeeded']],
  ['falselyReported', 1, ['succeeded', 'failed']],
])('the ledger finds an order %s after %d charges and the results %j', (finding, charges, results) => {
  const ledger = new Ledger();
  const sale = { platform: 'shop', outOrderId: 'N1', account: 'a' };
  ledger.recordAcknowledgement(sale);
  for (let charge = 0; charge < charges; charge++)
    ledger.recordCharge({ supplier: 'own', requestId: 'R', account: 'a' });
  for (const result of results) ledger.recordResult(sale, result);
  expect([ledger.audit()[finding], isClean(ledger.audit())]).toEqual([['N1'], false]);
});
