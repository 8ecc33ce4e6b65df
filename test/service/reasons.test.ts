import { expect, test } from '@jest/globals';
import { api, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { cannedServer } from '../support/canned-server.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { World } from '../support/world.ts';

describeEachDatabase('reasons', (newDatabase) => {
  test('come in English with a code from the API, and in the configured language from commands and alerts', async () => {
    const webhook = await cannedServer('ok');
    const world = await World.start({
      ...QUICK_TO_PARK,
      database: await newDatabase(),
      language: 'zh',
      alerts: { webhookUrl: webhook.url },
    });
    await parkOrders(world, [1], 'platform');
    const code = { code: 'callbacks-spent', platform: 'shop' };
    const [english, chinese] = [
      'platform shop took no callback, and the callback retries are spent',
      '平台 shop 未接收回调，重试次数已用完',
    ];

    for (const text of [english, chinese, code.code]) {
      const { body } = await api(world, `orders?reason=${encodeURIComponent(text)}`);
      expect(body).toMatchObject([{ parkedReason: english, parkedReasonCode: code }]);
    }
    expect(await api(world, 'orders/repush', { reason: 'operator-hold', note: 'all' })).toMatchObject({
      status: 400,
    });
    expect((await world.cli('orders', 'show', 'N1')).stdout).toContain(`parked: ${chinese}`);

    await api(world, 'jobs/send-alerts/run', {});
    const { text, data } = JSON.parse(webhook.requests[0].body);
    expect(text).toBe(`[budan] 挂起的订单：1（1 × ${chinese}）`);
    expect(data.alerts).toMatchObject([{ textCode: { code: 'alert-parked', reasons: [{ cause: code }] } }]);
  });

  test('hold the longest note, however much of it JSON must escape', async () => {
    const world = await World.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    await parkOrders(world, [1], 'platform');
    const note = '\u0001'.repeat(500);
    expect((await api(world, 'orders/park', { outOrderId: 'N1', note })).body).toMatchObject({ done: 1 });
    expect(await world.order('N1')).toMatchObject({ parkedReasonCode: { code: 'operator-hold', note } });
  });
});
