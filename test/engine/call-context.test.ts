import { expect, test } from '@jest/globals';
import { createCallContext } from '#src/engine/pool/call-context.js';
import { systemClock } from '#src/lib/time/clock.js';

const callWith = (leftMs) =>
  createCallContext(
    { endsAt: systemClock.monotonic() + leftMs },
    { log: { child: () => 'log' }, clock: systemClock },
    { traceId: 't' },
  );

test('the signal of a call whose deadline has passed is aborted from the first', () => {
  expect([callWith(-1).signal.aborted, callWith(60_000).signal.aborted]).toEqual([true, false]);
});

test('a strategy’s copy of the context still has the signal and the log', () => {
  expect({ ...callWith(60_000) }).toMatchObject({ signal: expect.any(AbortSignal), log: 'log' });
});
