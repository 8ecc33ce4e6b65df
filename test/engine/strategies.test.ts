import { expect, test } from '@jest/globals';
import { ContainerInstance } from 'typedi';
import { PLATFORMS, STRATEGIES } from '#src/app/worker/strategy-table.js';

test.each([
  ['CHARGED', true],
  ['FAILED', false],
])('the strategy of %s tells a platform that result, and never the other', async (status, succeeded) => {
  const told = [];
  const platform = { notify: async (result) => (told.push(result), { status: 'delivered' }) };
  const strategy = STRATEGIES[status].builtIn(
    new ContainerInstance(status).set(PLATFORMS, { get: () => platform }),
  );

  await expect(strategy.execute({ status, result: { succeeded: !succeeded } })).rejects.toThrow(status);
  expect(await strategy.execute({ status, result: { succeeded } })).toEqual({ status: 'delivered' });
  expect(told).toEqual([{ succeeded }]);
});
