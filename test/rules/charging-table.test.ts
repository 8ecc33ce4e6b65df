import { describe, expect, test } from '@jest/globals';
import { healthOf } from '#src/domain/orders/health.js';
import { MINUTE, PaperOrder } from '../support/paper-order.ts';

const DEDUPLICATING = { suppliers: { a: { deduplicates: true } } };

const reach = {
  'the first send': () => new PaperOrder(DEDUPLICATING),
  'a query': () => reach['the first send']().answer({ status: 'unknown' }).wait(),
  'a repeated send': () => reach['a query']().answer({ status: 'not-found' }),
};

const results = {
  charged: { status: 'CHARGED', call: 'callback shop' },
  failed: { status: 'FAILED', call: 'callback shop' },
  next: { status: 'CHARGING', call: 'send b' },
  stay: { status: 'CHARGING', call: undefined, parked: undefined },
};

const declined = (reason) => ({ status: 'declined', reason });

const TABLE = [
  [{ status: 'charged' }, 'charged', 'charged', 'charged'],
  [{ status: 'pending' }, 'stay', 'stay', 'stay'],
  [declined('try-another'), 'next', 'next', 'stay'],
  [declined('unavailable'), 'next', 'stay', 'stay'],
  [declined('final'), 'failed', 'failed', 'stay'],
  [{ status: 'not-sent' }, 'next', 'stay', 'stay'],
  [{ status: 'not-started' }, 'next', 'stay', 'stay'],
  [{ status: 'not-found' }, 'stay', undefined, 'stay'],
  [{ status: 'unknown' }, 'stay', 'stay', 'stay'],
  [{ status: 'lost' }, 'stay', 'stay', 'stay'],
];

describe.each(Object.keys(reach).map((call, column) => [call, column]))(
  'the answer to %s',
  (call, column) => {
    const cells = TABLE.map(([answer, ...row]) => [answer, row[column]]).filter(([, result]) => result);

    test.each(cells)('%j: %s', (answer, result) => {
      const paper = reach[call]();
      expect(paper.state.call).toBe(`${['send', 'query', 'repeat'][column]} a`);
      const { requestId } = paper.task.request;

      expect(paper.answer(answer).state).toMatchObject(results[result]);
      if (result === 'next') expect(paper.task.request.requestId).not.toBe(requestId);
      if (result === 'stay')
        expect(paper.wait().task).toMatchObject({ step: 'query', supplier: 'a', request: { requestId } });
    });
  },
);

describe('a query that finds nothing', () => {
  test('has a de-duplicating supplier sent the same id again at once', () => {
    const paper = reach['a query']();
    const { requestId } = paper.task.request;
    expect(paper.answer({ status: 'not-found' }).task).toMatchObject({
      step: 'repeat',
      status: 'CHARGING',
      request: { requestId },
    });
  });

  test('never has any other supplier sent it again, and parks the order after the quiet period', () => {
    const paper = new PaperOrder().answer({ status: 'unknown' });
    const sentAt = paper.now;
    while (!paper.state.parked) {
      expect(paper.now - sentAt).toBeLessThan(10 * MINUTE);
      expect(paper.wait().state.call).toBe('query a');
      paper.answer({ status: 'not-found' });
    }
    expect(paper.now - sentAt).toBeGreaterThanOrEqual(10 * MINUTE);
    expect(paper.state).toMatchObject({
      status: 'CHARGING',
      parked: expect.stringContaining('does not know the request'),
    });
  });
});

describe('a supplier with no query call', () => {
  test('is asked by sending again if it de-duplicates, within the check budget', () => {
    const paper = new PaperOrder({ ...DEDUPLICATING, retry: { check: { maxRetries: 2 } } }, ['a']);
    const { requestId } = paper.task.request;
    expect(paper.answer({ status: 'unknown' }).wait().task).toMatchObject({
      step: 'repeat',
      request: { requestId },
    });
    expect(paper.answer(declined('final')).wait().state.call).toBe('repeat a');
    expect(paper.answer({ status: 'unknown' }).state).toMatchObject({
      status: 'CHARGING',
      parked: expect.any(String),
    });
  });

  test('is otherwise never called again: the order is parked', () => {
    const paper = new PaperOrder({}, ['a']).answer({ status: 'unknown' }).wait();
    expect(paper.state).toMatchObject({
      status: 'CHARGING',
      call: undefined,
      parked: expect.stringContaining('cannot be asked'),
    });
  });
});

test.each([
  [declined('unavailable'), 'down'],
  [{ status: 'unavailable' }, 'down'],
  [{ status: 'unknown' }, 'failing'],
  [{ status: 'not-sent' }, 'unreachable'],
  [declined('try-another'), 'up'],
  [{ status: 'rejected' }, 'up'],
  [{ status: 'lost' }, undefined],
  [{ status: 'unknown', retryAfterMs: 1000 }, undefined],
])('%j tells the breaker: %s', (answer, verdict) => {
  expect(healthOf(answer, { step: 'send' }).verdict).toBe(verdict);
});
