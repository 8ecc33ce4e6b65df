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
    expect(text).toBe(`[budan] 1 笔订单挂起：1 笔，${chinese}`);
    expect(data.alerts).toMatchObject([{ textCode: { code: 'alert-parked', reasons: [{ cause: code }] } }]);
  });

  test("that took the place of an operator's hold do not let a filter past that hold", async () => {
    const world = await World.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    await parkOrders(world, [1], 'supplier');
    await api(world, 'orders/park', { outOrderId: 'N1', note: 'topping up by hand' });
    await world.restart({ suppliers: { own: { baseUrl: `${world.suppliers.own.url}/moved` } } });
    const { requestId } = await world.order('N1');
    await world.service.app.services.notifications.receive('own', { requestId });
    await world.until('N1', { parkedReasonCode: { code: 'repointed' } });

    const byReason = { reason: 'repointed', note: 'all of them' };
    expect((await api(world, 'orders/repush', byReason)).body).toMatchObject({ done: 0 });
    const { body } = await api(world, 'orders/resolve', { ...byReason, as: 'charged' });
    expect(body.orders).toMatchObject([{ refusalCode: { code: 'held-from-filter' } }]);
    expect(await world.runJob({ includeParked: true })).toMatchObject({ selected: 0 });
  });

  test('hold the longest note, however much of it JSON must escape', async () => {
    const world = await World.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    await parkOrders(world, [1], 'platform');
    const note = '\u0001'.repeat(500);
    expect((await api(world, 'orders/park', { outOrderId: 'N1', note })).body).toMatchObject({ done: 1 });
    expect(await world.order('N1')).toMatchObject({ parkedReasonCode: { code: 'operator-hold', note } });
  });
});
