import { expect, test } from '@jest/globals';
import { OrderIntake } from '#src/services/orders/intake.js';
import { ManualClock } from '../support/manual-clock.ts';

const NUMBER = { platform: 'shop', outOrderId: 'N1' };
const SEND_AGAIN = { verdict: 'send-again' };
const never = () => new Promise(() => undefined);

function intakeOver(orders) {
  const clock = new ManualClock();
  const engine = { enqueue: (persist) => persist(), runtime: { clock, log: { warn: () => undefined } } };
  const rules = { findProduct: () => undefined, config: { platforms: new Map() } };
  return { clock, intake: new OrderIntake({ orders }, engine, () => ({ rules })) };
}

test('with a database that never answers, every request is answered before 500 ms have passed', async () => {
  const { clock, intake } = intakeOver({ admit: never, find: never });
  const answers = [];
  for (const asking of [intake.submit(NUMBER), intake.bar(NUMBER, 'malformed'), intake.find('shop', 'N2')]) {
    void asking.then((answer) => answers.push(answer));
  }
  await clock.advance(400);
  expect(answers).toEqual([SEND_AGAIN, SEND_AGAIN, SEND_AGAIN]);
});

test('an order whose commit may yet land is not reported as unknown', async () => {
  const { intake } = intakeOver({ admit: never, find: async () => undefined });
  void intake.submit(NUMBER);
  expect(await intake.find('shop', 'N1')).toEqual(SEND_AGAIN);
  expect(await intake.find('shop', 'N2')).toEqual({ verdict: 'unknown' });
});

test('a burst may queue, but behind a long queue that has stopped moving an order is turned away at once', async () => {
  let queued = 0;
  const { clock, intake } = intakeOver({ admit: () => never(queued++) });
  for (let index = 0; index < 1000; index++) void intake.submit(NUMBER);
  await clock.advance(101);
  expect([await intake.submit(NUMBER), queued]).toEqual([SEND_AGAIN, 1000]);
});
