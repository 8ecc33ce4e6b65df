import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { park, repush } from '#src/domain/orders/interventions.js';
import { offlineRules } from '../support/configs.ts';
import { MINUTE, PaperOrder } from '../support/paper-order.ts';

const TRY_ANOTHER = { status: 'declined', reason: 'try-another' };
const UNAVAILABLE = { status: 'declined', reason: 'unavailable' };
const ONE_SUPPLIER = { products: { vip: { suppliers: ['a'] } } };
const wake = (paper) =>
  paper.intervene(({ subject }) => ({
    subject,
    history: [{ event: 'notification' }],
    next: { action: 'wake' },
  }));

describe('a claim', () => {
  test('stores CHARGING and the request id, and runs the strategy of the status before it', () => {
    const { order, task } = new PaperOrder();
    expect(order.status).toBe('CHARGING');
    expect(task).toMatchObject({ status: 'RECEIVED', request: { requestId: order.progress.request.id } });
    expect(task.request.requestId).toMatch(/^[A-Z\d]{32}$/);
  });

  test('whose lease ended is followed by a query, never by a second first send', () => {
    const paper = new PaperOrder().wait();
    expect(paper.state).toMatchObject({ call: 'query a', retryCount: 1 });
    expect(paper.entry.history).toMatchObject([{ event: 'send', answer: 'lost' }]);
  });

  test('whose outcome this process still holds is renewed, not given up as lost', () => {
    const paper = Object.assign(new PaperOrder(), { holdsOutcome: true });
    const { token } = paper.entry.record;
    expect(paper.wait().entry).toMatchObject({ record: { token, dueAt: paper.now + 30_000 }, history: [] });
  });

  test('that is lost every time ends with the order parked', () => {
    const paper = new PaperOrder({ retry: { check: { maxRetries: 2 } } }).wait().wait().wait();
    expect(paper.state).toMatchObject({ status: 'CHARGING', parked: expect.any(String), retryCount: 2 });
  });

  test.each([[{ status: 'charged' }], [{ status: 'declined', reason: 'final' }]])(
    'after %j is no retry',
    (answer) => {
      expect(new PaperOrder().answer(answer).state).toMatchObject({ call: 'callback shop', retryCount: 0 });
    },
  );

  test('counts as a retry when it is made, not when the attempt before it fails', () => {
    const paper = new PaperOrder().answer({ status: 'pending' });
    expect(paper.state.retryCount).toBe(0);
    expect(paper.wait().state.retryCount).toBe(1);
  });
});

describe('rounds', () => {
  test('a round of declines spends one retry, and spent retries fail the order', () => {
    const paper = new PaperOrder({ retry: { recharge: { maxRetries: 1 } } });
    expect(paper.answer(TRY_ANOTHER).answer(TRY_ANOTHER).state).toMatchObject({
      status: 'RECEIVED',
      waitsMs: MINUTE,
    });
    expect(paper.wait().state.call).toBe('send a');
    expect(paper.answer(TRY_ANOTHER).answer(TRY_ANOTHER).task).toMatchObject({
      status: 'FAILED',
      result: { failure: 'retries-spent' },
    });
  });

  test.each([[UNAVAILABLE], [{ status: 'not-sent' }]])(
    '%j spends none, so only the deadline ends it',
    (answer) => {
      const paper = new PaperOrder({ ...ONE_SUPPLIER, retry: { recharge: { maxRetries: 0 } } });
      let sends = 0;
      for (; paper.state.call === 'send a'; sends++) paper.answer(answer).wait();
      expect(sends).toBe(120);
      expect(paper.task.result).toMatchObject({ succeeded: false, failure: 'deadline-passed' });
    },
  );

  test('a supplier whose breaker is open is passed over, and preferred again once it is back', () => {
    const paper = new PaperOrder().answer(TRY_ANOTHER).answer(TRY_ANOTHER);
    paper.unavailable.add('supplier:a');
    expect(paper.wait().state.call).toBe('send b');
    paper.unavailable.clear();
    expect(paper.answer(TRY_ANOTHER).state.call).toBe('send a');
  });

  test('with every breaker open the order waits, and the wait costs nothing', () => {
    const paper = new PaperOrder(ONE_SUPPLIER).answer(UNAVAILABLE);
    paper.unavailable.add('supplier:a');
    const before = paper.entry;
    expect(paper.wait().wait().entry).toBe(before);
  });

  test('an order with no request open waits as new work, behind those that have one', () => {
    const paper = new PaperOrder().answer({ status: 'pending' });
    expect(paper.entry.record.queue).toBe('retry');
    expect(paper.wait().answer(TRY_ANOTHER).answer(TRY_ANOTHER).entry.record.queue).toBe('restart');
  });

  test('whenExhausted: park leaves the order to a person, and a product may say so alone', () => {
    const paper = new PaperOrder({
      products: { vip: { suppliers: ['a'], whenExhausted: 'park', orderDeadline: '30s' } },
    });
    expect(paper.answer(TRY_ANOTHER).wait().state).toMatchObject({
      status: 'RECEIVED',
      parked: 'the order deadline passed',
    });
  });

  test('a supplier added to the product serves waiting orders, unless the face value changed', () => {
    const withB = (faceValueYuan) => {
      const paper = new PaperOrder({ products: { vip: { suppliers: ['a'], faceValueYuan: 50 } } }).answer(
        TRY_ANOTHER,
      );
      paper.rules = offlineRules({ products: { vip: { suppliers: ['b'], faceValueYuan } } });
      return paper.wait().task;
    };
    expect(withB(50)).toMatchObject({ supplier: 'b', request: { faceValueFen: 5000 } });
    expect(withB(100)).toMatchObject({ supplier: 'a', request: { faceValueFen: 5000 } });
  });
});

describe('a CHARGING order', () => {
  test('is never failed by time: its queries back off, and then it is parked', () => {
    const paper = new PaperOrder({ orderDeadline: '1m' });
    const waits = [];
    while (!paper.answer({ status: 'unknown' }).state.parked) {
      waits.push(paper.state.waitsMs);
      paper.wait();
    }
    expect(waits.slice(0, 8)).toEqual([5, 10, 20, 40, 80, 160, 300, 300].map((seconds) => seconds * 1000));
    expect(paper.state).toMatchObject({ status: 'CHARGING', retryCount: 300 });
  });

  test('has a fresh check budget for each request', () => {
    const paper = new PaperOrder({ retry: { check: { maxRetries: 1 } } })
      .answer({ status: 'pending' })
      .wait();
    expect(paper.answer(TRY_ANOTHER).answer({ status: 'pending' }).wait().state.call).toBe('query b');
  });

  test('keeps the supplier’s order number when a later answer leaves it out', () => {
    const paper = new PaperOrder().answer({ status: 'pending', supplierOrderId: 'S1' }).wait();
    expect(paper.answer({ status: 'charged' }).task.result.supplierOrderId).toBe('S1');
  });

  test('is queried as soon as the send settles if a notification came before the answer', () => {
    const paper = wake(new PaperOrder());
    expect(paper.state.call).toBe('send a');
    expect(paper.answer({ status: 'pending' }).state.call).toBe('query a');
    expect(paper.answer({ status: 'pending' }).state.call).toBeUndefined();
  });

  test.each([[{ status: 'pending' }], [{ status: 'not-found' }], [TRY_ANOTHER]])(
    'that an operator parked is queried on a notification, but after %j is parked again',
    (answer) => {
      const paper = new PaperOrder({ suppliers: { a: { deduplicates: true } } });
      paper.intervene((entry) => park(entry, { actor: 'test', note: 'fraud?' }));
      expect(wake(paper).state.call).toBe('query a');
      expect(paper.answer(answer).state).toMatchObject({ call: undefined, parked: 'by an operator: fraud?' });
    },
  );

  test('is queried on a notification even if it is parked', () => {
    const paper = new PaperOrder({ retry: { check: { maxRetries: 0 } } }).answer({ status: 'unknown' });
    expect(paper.state.parked).toBeDefined();
    expect(wake(paper).answer({ status: 'charged' }).state.status).toBe('CHARGED');
  });

  test.each([
    [
      'dropped',
      { suppliers: { a: undefined }, products: { vip: { suppliers: ['b'] } } },
      'no longer configured',
    ],
    ['repointed', { suppliers: { a: { baseUrl: 'http://127.0.0.1:2', deduplicates: true } } }, 'repointed'],
  ])('is parked if its supplier was %s', (_, settings, reason) => {
    const paper = new PaperOrder().answer({ status: 'unknown' });
    paper.rules = offlineRules(settings);
    expect(paper.wait().state).toMatchObject({ status: 'CHARGING', parked: expect.stringContaining(reason) });
  });

  test('re-pushed at a repointed supplier is asked for, but never sent there', () => {
    const paper = new PaperOrder().answer({ status: 'unknown' });
    paper.rules = offlineRules({ suppliers: { a: { baseUrl: 'http://127.0.0.1:2', deduplicates: true } } });
    paper.wait().intervene((entry, context) => repush(entry, { actor: 'test' }, context));
    expect(paper.state.call).toBe('query a');
    expect(paper.answer({ status: 'not-found' }).state).toMatchObject({
      call: undefined,
      parked: expect.stringContaining('repointed'),
    });
  });
});

describe('callbacks', () => {
  const charged = () =>
    new PaperOrder({ retry: { callback: { maxRetries: 1 } } }).answer({ status: 'charged' });

  test('spent retries park the order with its result intact', () => {
    const paper = charged().answer({ status: 'rejected' }).wait().answer({ status: 'unknown' });
    expect(paper.state).toMatchObject({
      status: 'CHARGED',
      parked: expect.stringContaining('callback retries are spent'),
    });
  });

  test.each([
    [{ status: 'unavailable' }],
    [{ status: 'rejected', retryAfterMs: 1 }],
    [{ status: 'not-started' }],
  ])('%j spends none', (answer) => {
    const paper = charged();
    for (let calls = 0; calls < 5; calls++) paper.answer(answer).wait();
    expect(paper.answer({ status: 'rejected' }).wait().answer({ status: 'delivered' }).state.status).toBe(
      'CHARGED_NOTIFIED',
    );
  });

  test('that are put off for ever are parked in the end', () => {
    const paper = charged();
    const putOff = { status: 'unknown', retryAfterMs: 60 * MINUTE };
    for (let hours = 0; hours < 30 && !paper.answer(putOff).state.parked; hours++) paper.wait();
    expect(paper.state).toMatchObject({ parked: expect.any(String), retryCount: 25 });
  });

  test('wait for as long as Retry-After asks', () => {
    expect(charged().answer({ status: 'unknown', retryAfterMs: 90_000 }).state.waitsMs).toBe(90_000);
  });
});

test('whatever is lost or delayed, truthful suppliers charge once and the platform hears the truth', () => {
  const event = fc.record({
    delivery: fc.constantFrom('answered', 'answered', 'answer-lost', 'delayed', 'not-sent', 'crash'),
    verdict: fc.constantFrom('charged', 'try-another', 'unavailable', 'final'),
    delayedArrives: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(event, { maxLength: 40, size: 'max' }), (events) => {
      const paper = new PaperOrder({ suppliers: { a: { deduplicates: true } } });
      const context = new Map();
      const delayed = [];
      const told = new Set();
      let charges = 0;
      const receive = ({ supplier, request: { requestId } }, verdict) => {
        if (supplier === 'a' && context.has(requestId)) return { status: 'declined', reason: 'final' };
        if (verdict === 'charged') charges++;
        context.set(
          requestId,
          verdict === 'charged' ? { status: 'charged' } : { status: 'declined', reason: verdict },
        );
        return context.get(requestId);
      };

      for (const { delivery, verdict, delayedArrives } of events) {
        if (delayedArrives && delayed.length > 0) receive(delayed.shift(), verdict);
        if (paper.entry.isDone || paper.state.parked) break;
        const { task } = paper.task ? paper : paper.wait();
        if (!task) continue;

        let answer = { status: delivery === 'not-sent' ? 'not-sent' : 'unknown' };
        if (task.step === 'callback') told.add(task.result.succeeded);
        else if (delivery === 'delayed' && task.step !== 'query') delayed.push(task);
        else if (delivery !== 'not-sent') {
          const truth =
            task.step === 'query'
              ? (context.get(task.request.requestId) ?? { status: 'not-found' })
              : receive(task, verdict);
          if (delivery === 'answered') answer = truth;
        }
        if (delivery === 'crash') paper.wait();
        else paper.answer(answer);
      }
      for (const task of delayed) receive(task, 'charged');

      expect(charges).toBeLessThanOrEqual(1);
      expect([...told].filter((succeeded) => succeeded !== (charges === 1))).toEqual([]);
    }),
    { seed: 1, numRuns: 400 },
  );
});
