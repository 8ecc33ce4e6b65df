import { expect, test } from '@jest/globals';
import { eventually } from '../support/waiting.ts';
import { orderNumber, WITH_DOUYIN, World } from '../support/world.ts';

async function expectTold(world, index: number) {
  await world.place(orderNumber(index), world.platforms.dy);
  await world.until(`N${index}`, { status: 'CHARGED_NOTIFIED' });
}

test('a token is created, refreshed when it is turned down, and created anew when its refresh token is dead', async () => {
  const world = await World.start(WITH_DOUYIN);
  const { dy } = world.platforms;
  await expectTold(world, 1);
  expect(dy.tokenCalls.splice(0)).toEqual(['token.create']);
  dy.tokens.expire();
  await expectTold(world, 2);
  expect(dy.tokenCalls.splice(0)).toEqual(['token.refresh']);
  dy.tokens.revoke();
  await expectTold(world, 3);
  expect(dy.tokenCalls).toEqual(['token.refresh', 'token.create']);

  const written = world.logLines.join() + JSON.stringify([await world.order('N2'), await world.order('N3')]);
  for (const { accessToken, refreshToken } of dy.tokens.issued)
    expect(written).not.toMatch(new RegExp(`${accessToken}|${refreshToken}`));
});

test('a token is renewed at the end of its life, with no order to prompt it', async () => {
  const world = await World.create(WITH_DOUYIN);
  const { dy } = world.platforms;
  dy.tokens.lifeMs = 2000;
  await world.serve();
  await eventually(() => expect(dy.tokens.issued.length).toBeGreaterThan(1));
  await expectTold(world, 1);
  expect(dy.tokenCalls.filter((method) => method === 'token.create')).toHaveLength(1);
});

test('callbacks wait, and spend no retry, until the shop has authorized the application', async () => {
  const world = await World.create({ ...WITH_DOUYIN, retry: { callback: { maxRetries: 0 } } });
  const { dy } = world.platforms;
  dy.isAuthorized = false;
  await world.serve();
  await world.place(orderNumber(1), dy);
  await world.until('N1', { parked: false, story: expect.arrayContaining(['callback unavailable']) });
  dy.isAuthorized = true;
  await world.expectCleanLedger({ succeeded: 1 });
});
