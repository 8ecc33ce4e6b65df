import { expect, test } from '@jest/globals';
import { launch } from '../support/processes.ts';

const simulate = (...args) => launch(process.execPath, ['dist/test/simulation/main.js', ...args]).ended;

test('the promises hold, for orders and messages, for 550 seeds', async () => {
  expect(await simulate('--seeds', '550')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^550 seeds, \d{4} orders succeeded, \d{3,} failed, \d{2,} reversed, \d{3,} cards delivered, \d{4} messages handled, \d{2,} restores stopped; 0 seeds broke a promise\n$/,
    ),
  });
}, 180_000);

test('a seed replays event for event, and another seed does not', async () => {
  const [first, again, other] = await Promise.all(['7', '7', '8'].map((seed) => simulate('--replay', seed)));
  expect(first.stdout).toContain('CHARGED_NOTIFIED');
  expect(again.stdout).toBe(first.stdout);
  expect(other.stdout).not.toBe(first.stdout);
});
