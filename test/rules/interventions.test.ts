import { expect, test } from '@jest/globals';
import { resolveOrder } from '#src/domain/orders/resolution.js';
import { describeReason } from '#src/lib/reasons/reason.js';
import { MINUTE, PaperOrder } from '../support/paper-order.ts';

const inDoubt = () => new PaperOrder({ retry: { check: { maxRetries: 0 } } }).answer({ status: 'unknown' });

function objection(paper, resolution, status, minutesLater, ...earlier) {
  const now = paper.now + minutesLater * MINUTE;
  const history = earlier
    .map((call) => call.split(' '))
    .map(([event, answer]) => ({
      event,
      [event === 'notification' ? 'claim' : 'answer']: answer,
      requestId: paper.order.progress.request.id,
    }));
  const evidence = { askedAt: now, isRepointed: paper.isRepointed, answer: status && { status }, history };
  const request = { actor: 'test', quietPeriodMs: 10 * MINUTE, evidence };
  const decision = resolveOrder(paper.order, resolution, request, {
    now,
    steadyNow: now,
    trust: paper.trust,
  });
  return decision.code && describeReason(decision);
}

test.each(['not-charged', 'failed'])(
  '%s is refused while the request may be, or become, a charge',
  (resolution) => {
    expect(objection(inDoubt(), resolution, 'charged', 60)).toContain('says that it is charged');
    expect(objection(inDoubt(), resolution, 'pending', 60)).toContain('says that it is pending');
    expect(objection(inDoubt(), resolution, 'not-found', 9)).toContain('quietPeriod ends in 1m');
    expect(objection(inDoubt(), resolution, 'not-found', 10)).toBeUndefined();
    expect(objection(inDoubt(), resolution, undefined, 10)).toBeUndefined();
  },
);

test.each([
  [['query charged'], 'unknown', 'charged'],
  [['send charged'], 'not-found', 'charged'],
  [['send pending', 'query unknown'], undefined, 'pending'],
  [['send pending', 'repeat declined'], 'not-sent', 'pending'],
  [['notification charged', 'notification declined'], 'unknown', 'charged'],
  [['send pending'], 'not-found', undefined],
  [['query charged'], 'declined', undefined],
])('after %j and now %s, the supplier’s word that stands is %s', (earlier, now, word) => {
  expect(/said earlier that it is (\w+)/.exec(objection(inDoubt(), 'failed', now, 60, ...earlier))?.[1]).toBe(
    word,
  );
});

test('"not found" from a repointed supplier takes back nothing that the old one said', () => {
  const paper = Object.assign(inDoubt(), { isRepointed: true });
  expect(objection(paper, 'not-charged', 'not-found', 60, 'send pending', 'query not-found')).toContain(
    'said earlier',
  );
});

test('the quiet period runs from the last send, not the first', () => {
  const paper = new PaperOrder({ suppliers: { a: { deduplicates: true } } }).answer({ status: 'unknown' });
  paper.now += 30 * MINUTE;
  paper.wait().answer({ status: 'not-found' }).answer({ status: 'unknown' });
  expect(objection(paper, 'failed', 'not-found', 5)).toContain('quietPeriod');
});

test.each(['charged', 'not-charged', 'failed'])(
  'a result that the platform may have heard cannot be resolved as %s',
  (resolution) => {
    const paper = new PaperOrder().answer({ status: 'charged' });
    expect(objection(paper, resolution, undefined, 60)).toContain('already CHARGED');
  },
);

test('only an order with a result can be resolved as notified', () => {
  expect(objection(inDoubt(), 'notified', undefined, 60)).toContain('no result');
  expect(objection(new PaperOrder().answer({ status: 'charged' }), 'notified', undefined, 0)).toBeUndefined();
});

test('not-charged starts over under a new request id, with a fresh deadline', () => {
  const paper = inDoubt();
  const { id } = paper.order.progress.request;
  paper.now += 600 * MINUTE;
  const request = { actor: 'test', quietPeriodMs: 0, evidence: { askedAt: paper.now, history: [] } };
  paper.intervene(({ subject }, context) => resolveOrder(subject, 'not-charged', request, context));
  expect(paper.state.call).toBe('send a');
  expect(paper.task.request.requestId).not.toBe(id);
});
