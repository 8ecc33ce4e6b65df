import { expect, test } from '@jest/globals';
import { repush } from '#src/domain/orders/interventions.js';
import { MINUTE, PaperOrder } from '../support/paper-order.ts';

const HOUR = 60 * MINUTE;
const PARKED = { status: 'CHARGED', parked: 'platform shop has turned the credentials down for a day' };
const UNAVAILABLE = { status: 'unavailable' };

function after(hours: number, paper) {
  paper.now += hours * HOUR;
  return paper.step((transitions) => transitions.resume(paper.entry));
}

/** Its callback has never had a slot. */
function behindBreaker({ isLockout }) {
  const paper = new PaperOrder();
  paper.unavailable.add('platform:shop');
  if (isLockout) paper.lockedOut.add('platform:shop');
  return paper.answer({ status: 'charged' });
}

test('a callback that is turned down for a day is parked, and a re-push gives it a fresh day', () => {
  const paper = new PaperOrder().answer({ status: 'charged' }).answer(UNAVAILABLE);
  expect(after(23, paper).answer(UNAVAILABLE).state.parked).toBeUndefined();
  expect(after(1, paper).answer(UNAVAILABLE).state).toMatchObject(PARKED);
  paper.intervene((entry, context) => repush(entry, { actor: 'test' }, context)).answer(UNAVAILABLE);
  expect(after(23, paper).answer(UNAVAILABLE).state.parked).toBeUndefined();
  expect(after(1, paper).answer(UNAVAILABLE).state).toMatchObject(PARKED);
});

test('so is one that never got to be the probe', () => {
  const paper = behindBreaker({ isLockout: true });
  expect(after(23, paper).state.parked).toBeUndefined();
  expect(after(1, paper).state).toMatchObject(PARKED);
});

test('days of an outage or a pause park nothing, and do not count towards the day', () => {
  const paper = after(48, behindBreaker({ isLockout: false }));
  paper.lockedOut.add('platform:shop');
  expect(after(0, paper).state.parked).toBeUndefined();
  expect(after(23, paper).state.parked).toBeUndefined();
});

test('an answer that shows the credentials to work ends the count', () => {
  const paper = new PaperOrder().answer({ status: 'charged' }).answer(UNAVAILABLE);
  after(23, paper).answer({ status: 'rejected' });
  expect(after(2, paper).answer(UNAVAILABLE).state.parked).toBeUndefined();
});
