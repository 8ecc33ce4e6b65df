import { expect, test } from '@jest/globals';
import { admissionOf } from '#src/domain/orders/admission.js';
import { keepListedResult, park, repush } from '#src/domain/orders/interventions.js';
import { resolveOrder } from '#src/domain/orders/resolution.js';
import { sendEndsBy } from '#src/domain/orders/time-limit.js';
import { settlementByStatement } from '#src/domain/statements/settlement.js';
import { MINUTE, PaperOrder } from '../support/paper-order.ts';

const START = new PaperOrder().now;
const SIGNED = { actor: 'test', note: 'why' };
const DEDUPLICATING = { suppliers: { a: { deduplicates: true } } };
const DECLINED = { status: 'declined', reason: 'try-another' };
const FAILED = { status: 'FAILED', call: 'callback shop' };

/** With an hour's limit, so nothing is sent after 54 minutes. */
function limited(settings = {}, content = {}, withoutQuery: string[] = []) {
  const timeLimit = { startsAt: START, lengthMs: 60 * MINUTE };
  return new PaperOrder({ orderDeadline: '2h', ...settings }, withoutQuery, { timeLimit, ...content });
}

function at(minutes: number, paper) {
  paper.now = START + minutes * MINUTE;
  return paper;
}

const waiting = (settings = {}) => limited(settings).answer(DECLINED).answer(DECLINED);
const runNow = (paper) => paper.step((transitions) => transitions.runNow(paper.entry));
const repushed = (paper, more = {}) =>
  paper.intervene((entry, context) => repush(entry, { ...SIGNED, ...more }, context));
const discrepanciesIn = ({ entry }) => entry.history.filter(({ event }) => event === 'discrepancy').length;

test.each([
  ['a tenth of a short limit', 0, 60, 54],
  ['ten minutes of a long one', 0, 180, 170],
  ['counted from the start that the platform gives', -30, 60, 24],
  ['but not from one in the future', 30, 60, 54],
])('the deadline leaves a margin: %s', (_, startMinutes, minutes, deadlineMinutes) => {
  const timeLimit = { startsAt: START + startMinutes * MINUTE, lengthMs: minutes * MINUTE };
  const { order } = limited({ orderDeadline: '10h' }, { timeLimit });
  expect(order.progress.deadlineAt).toBe(START + deadlineMinutes * MINUTE);
});

test('an order is sent up to the margin, and fails from then on, whatever whenExhausted or an absence says', () => {
  expect(runNow(at(53.9, waiting())).state).toMatchObject({ call: 'send a' });
  const paper = at(54, waiting({ whenExhausted: 'park' }));
  paper.trust.absences = [[START, paper.now]];
  expect(runNow(paper).state).toMatchObject(FAILED);
});

test('an order that arrives too late is never sent, and a repeat with a later limit gets the same verdict', () => {
  const { order, state } = limited(
    {},
    { timeLimit: { startsAt: START - 55 * MINUTE, lengthMs: 60 * MINUTE } },
  );
  expect(state).toMatchObject(FAILED);
  const repeat = {
    productCode: 'vip',
    account: 'a1',
    quantity: 1,
    timeLimit: { startsAt: START, lengthMs: 1e9 },
  };
  expect(admissionOf(order, repeat, true)).toEqual({ verdict: 'accepted', order, isRepeat: true });
});

test('a held order is not failed behind its holder, and neither a re-push nor a resolve has it sent', () => {
  const held = () =>
    at(
      55,
      waiting().intervene((entry) => park(entry, SIGNED)),
    );
  expect(held().entry.record.expiresAt).toBeNull();
  expect(runNow(held()).state).toMatchObject({ status: 'RECEIVED', parked: 'by an operator: why' });
  expect(repushed(held()).state).toMatchObject(FAILED);
  const resolved = held().intervene(({ subject }, context) =>
    resolveOrder(subject, 'not-charged', SIGNED, context),
  );
  expect(resolved.state).toMatchObject(FAILED);
});

test('an underpaid order is parked only until the margin, and accepting its price then sends nothing', () => {
  const paper = limited({ products: { vip: { priceYuan: 10 } } }, { paidFen: 1 });
  expect(paper.entry.record).toMatchObject({ dueAt: null, expiresAt: START + 54 * MINUTE });
  expect(repushed(at(54, paper), { acceptPrice: true }).state).toMatchObject(FAILED);
});

test('the limit fails no order that is in doubt, or that an import lists as succeeded', () => {
  const inDoubt = at(61, waiting());
  inDoubt.trust = { ...inDoubt.trust, epoch: 2, restored: { beforeEpoch: 2, since: START } };
  const listed = at(61, waiting()).intervene(({ subject }) => keepListedResult(subject, 'succeeded', SIGNED));
  for (const paper of [inDoubt, listed]) {
    expect(runNow(paper).state).toMatchObject({ status: 'RECEIVED', parked: expect.any(String) });
    expect(paper.entry.record.expiresAt).toBeNull();
  }
});

test('an open request is still queried past the limit, and its failure goes to no other supplier', () => {
  const paper = at(61, limited().answer({ status: 'pending' })).wait();
  expect(paper.state).toMatchObject({ status: 'CHARGING', call: 'query a' });
  expect(paper.answer(DECLINED).state).toMatchObject(FAILED);
});

test('a request is not repeated past the margin, however the repeat comes due', () => {
  const parked = { status: 'CHARGING', parked: expect.stringContaining('forbids a repeat') };
  const asking = () => limited(DEDUPLICATING).answer({ status: 'unknown' }).wait();
  expect(at(53, asking()).answer({ status: 'not-found' }).state).toMatchObject({ call: 'repeat a' });
  expect(at(54, asking()).answer({ status: 'not-found' }).state).toMatchObject(parked);

  const queued = asking();
  queued.unavailable.add('supplier:a');
  queued.answer({ status: 'not-found' }).unavailable.clear();
  expect(runNow(at(54, queued)).state).toMatchObject({ call: 'query a' });

  const mute = at(54, limited(DEDUPLICATING, {}, ['a']).answer({ status: 'unknown' }));
  expect(mute.wait().state).toMatchObject(parked);
  expect(repushed(mute).state).toMatchObject(parked);
});

test('a send must end by the limit, or have started by the margin', () => {
  const endOf = (lengthMs: number) => {
    const { order, rules } = limited({}, { timeLimit: { startsAt: START, lengthMs } });
    return sendEndsBy(order, 'a', rules) - START;
  };
  expect([endOf(200_000), endOf(20_000)]).toEqual([200_000, 18_000 + 10_000]);
});

test.each([
  ['an answer', (paper) => paper.wait().answer({ status: 'charged' })],
  [
    'an operator',
    (paper) => paper.intervene(({ subject }, context) => resolveOrder(subject, 'charged', SIGNED, context)),
  ],
  [
    'a statement',
    (paper) => {
      const stated = { requestId: paper.order.progress.request.id, wasCharged: true };
      const source = { ...SIGNED, supplier: 'a', rules: paper.rules };
      return paper.intervene((entry, context) => settlementByStatement(entry, stated, source, context));
    },
  ],
])('a success by %s is a discrepancy only after the limit, and only once', (_, succeed) => {
  const pending = () => limited().answer({ status: 'pending' });
  expect(
    succeed(at(59, pending())).answer({ status: 'delivered' }).order.progress.isLateSuccess,
  ).toBeUndefined();
  const late = succeed(at(60, pending()));
  expect([discrepanciesIn(late), late.state.call]).toEqual([1, 'callback shop']);
  expect(discrepanciesIn(late.answer({ status: 'delivered' }))).toBe(0);
});

test('a charge in time is a discrepancy too if the platform takes it only after the limit', () => {
  const paper = at(60, limited().answer({ status: 'charged' })).answer({ status: 'delivered' });
  expect([discrepanciesIn(paper), paper.entry.isDone]).toEqual([1, true]);
});
