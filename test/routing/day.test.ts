import { expect, test } from '@jest/globals';
import { simulateDay } from './day.js';

test.each([1, 2, 3])(
  'on day %d, best comes within 2 points of perfect knowledge and leaves a failing channel within 50 orders',
  (seed) => {
    const { perfectPercent, successPercent, sentUntilLeft } = simulateDay('best', seed);
    expect(perfectPercent - successPercent).toBeLessThan(2);
    expect(sentUntilLeft).toBeGreaterThan(0);
    expect(sentUntilLeft).toBeLessThanOrEqual(50);
  },
);
