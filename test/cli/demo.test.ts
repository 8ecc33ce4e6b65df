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
  expect(demo.output.stdout).toMatch(
    /is mobile: fulu \(.*49\.50.*then own[^]*^SHOP-0001 +✓ CHARGED_NOTIFIED at fulu/m,
  );
  expect(demo.output.stdout).toMatch(
    /is unicom: own \(.*49\.50.*then fulu[^]*^SHOP-0002 +✓ CHARGED_NOTIFIED at own/m,
  );
  expect(demo.output.stdout).toMatch(/the shop was given …\w{4} and …\w{4}\n/);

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

test.each([
  [{ cardsSoldTwice: ['N1', 'N2'] }, [['a', 'b']], [['b', 'c']]],
  [{ wrongCards: ['N1'] }, [['a']], [['b', 'c']]],
  [{ wrongCards: ['N1'] }, [['a', 'a']], [['b', 'c']]],
  [
    { wrongCards: ['N1'] },
    [
      ['a', 'b'],
      ['a', 'd'],
    ],
    [],
  ],
  [{ wrongCards: ['N1'] }, [['a', 'garbled']], [['b', 'c']]],
  [{ cardsUndelivered: ['R'] }, [['a', 'c']], []],
  [{ falselyReported: ['N2'] }, [['a', 'b']], [undefined]],
  [
    {},
    [
      ['a', 'b'],
      ['a', 'b'],
    ],
    [['c', 'd']],
  ],
])('the ledger finds %j after two orders for two cards were given %j and %j', (findings, ...given) => {
  const ledger = new Ledger();
  ledger.recordCards({ supplier: 'own', requestId: 'R', secrets: ['a', 'b'] });
  ledger.recordStock(['c', 'd']);
  for (const [index, deliveries] of given.entries()) {
    const sale = { platform: 'shop', outOrderId: `N${index + 1}`, account: '', quantity: 2 };
    ledger.recordAcknowledgement(sale);
    if (deliveries.length === 0) ledger.recordResult(sale, 'failed');
    for (const secrets of deliveries) ledger.recordResult(sale, 'succeeded', secrets);
  }
  expect(Object.fromEntries(Object.entries(ledger.audit()).filter(([, found]) => found.length > 0))).toEqual(
    findings,
  );
  expect(isClean(ledger.audit())).toBe(Object.keys(findings).length === 0);
});
