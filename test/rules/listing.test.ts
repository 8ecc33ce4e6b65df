import { expect, test } from '@jest/globals';
import { listingOf } from '#src/domain/statements/listing.js';

const linesOf = (amountsFen) =>
  amountsFen.map((amountFen) => ({ meaning: amountFen < 0 ? 'refunded' : 'charged', amountFen }));

test.each([
  [[1400, -1400], 'failed', 0, 0, undefined],
  [[1400, -400], 'charged', 1, 1000, undefined],
  [[1400, -400, -1000], 'failed', 0, 0, undefined],
  [[1400, -1000, -1000], 'failed', 0, -600, 'refund-above-charge'],
  [[1400, -1400, -1400], 'failed', 0, -1400, 'refund-above-charge'],
  [[1420, 1400, -1400], 'charged', 1, 1420, 'refund-of-part'],
  [[1400, 1420, -1400, -1400], 'charged', 1, 20, 'refund-of-part'],
  [[1400, 1400, -400, -1000], 'charged', 1, 1400, 'refund-of-part'],
  [[1400, 1400, -400], 'charged', 2, 2400, 'refund-of-part'],
  [[10, 1400, -1400], 'charged', 1, 10, 'refund-of-part'],
  [[null, -400], 'charged', 1, -400, 'refund-unknown'],
  [[0], 'charged', 1, 0, undefined],
])('the amounts %j are read alike in either order', (amountsFen, state, charges, netFen, doubt) => {
  for (const ordered of [amountsFen, amountsFen.toReversed()])
    expect(listingOf(linesOf(ordered), Infinity)).toMatchObject({ state, charges, netFen, doubt });
});
