import { expect, test } from '@jest/globals';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually } from '../support/waiting.ts';
import { orderNumber, World } from '../support/world.ts';

const numbersOf = (orders) => orders.map(({ outOrderId }) => outOrderId);

describeEachDatabase('searching by command', (newDatabase) => {
  test('orders are listed by product, plain account or pasted numbers, a page at a time', async () => {
    const world = await World.start({ database: await newDatabase() });
    await world.place({ ...orderNumber(1), account: '(+86) 138 0000 0001' });
    await world.place(orderNumber(2, 'phone'));
    await world.place(orderNumber(3));
    const list = (...options) => world.cli('orders', 'list', '--json', ...options);

    const first = await list('--product', 'vip', '--limit', '1');
    const second = await list('--product', 'vip', '--before', /--before (\w+)/.exec(first.stderr)[1]);
    expect([first, second].map(({ stdout }) => numbersOf(JSON.parse(stdout)))).toEqual([['N3'], ['N1']]);

    const pasted = await list('--numbers', 'N1\nN2, N9', '--account', '13800000001');
    expect(numbersOf(JSON.parse(pasted.stdout))).toEqual(['N1']);
    expect(pasted.stderr).toBe('Not found: N9\nLeft out by the other filters: N2\n');
  });

  test('an action tells an excluded order from an unknown one, and refuses a misspelt product', async () => {
    const world = await World.start({ database: await newDatabase() });
    await world.place(orderNumber(1));
    const park = (...options) => world.cli('orders', 'park', '--note', 'n', ...options);
    expect((await park('--numbers', 'N1,N9', '--product', 'phone')).stdout).toMatch(
      /N1 +refused: it is left out by the other filters\n.*N9 +refused: there is no such order/,
    );
    expect((await park('--product', 'vipp')).stderr).toContain(
      'product vipp is not configured and has no orders',
    );
  });

  test('a pasted list does not take an order that an operator parked', async () => {
    const world = await World.start({ database: await newDatabase() });
    await world.cliJson('pause', '--all');
    const { destinations } = world.service.app.services.runtime;
    await eventually(() => expect(destinations.isPaused('supplier:own')).toBe(true));
    await world.place(orderNumber(1));
    await world.cliJson('orders', 'park', 'N1', '--note', 'topping it up by hand');
    for (const action of [['repush'], ['cancel'], ['resolve', '--as', 'failed']])
      expect((await world.cli('orders', ...action, '--numbers', 'N1', '--note', 'n')).stdout).toMatch(
        /N1 +refused: .*topping it up by hand.*a filter does not take it/,
      );
    expect(await world.order('N1')).toMatchObject({ status: 'RECEIVED', parked: true });
  });

  test('calls are listed by a business number, finished or not, and % is no wildcard', async () => {
    const apps = await Apps.start({ database: await newDatabase() });
    const call = { topic: 'call', provider: 'bank', direction: 'out', operation: 'pay', durationMs: 5 };
    await apps.post('crm', '/record', {
      ...call,
      id: 'c1',
      payload: [],
      description: '退款 T1001',
      error: 'no',
    });
    await apps.post('crm', '/record', { ...call, id: 'c2', payload: ['退款 T1001'], result: 1 });
    await apps.post('crm', '/record', { ...call, id: 'c3', payload: ['T2002'], result: 1 });
    const found = async (text) =>
      (await apps.world.cliJson('messages', 'list', '--calls', '--search', text)).map(({ id }) => id);
    expect(await found('退款 T1001')).toEqual(['c2', 'c1']);
    expect(await found('T%1')).toEqual([]);

    const payloads = [
      'T100',
      'XT100 T1001',
      '退款T100。',
      'a\nT100',
      't100',
      'T1000,T100',
      '[a*].(b)',
      'T10-',
      'T100-2 T100_1 2-T100',
    ];
    for (const [index, text] of payloads.entries())
      await apps.post('crm', '/record', { ...call, id: `p${index}`, payload: [text], result: 1 });
    await apps.post('crm', '/record', { ...call, id: 'T100', payload: [], description: 'D7', error: 'no' });
    expect((await found('T100')).sort()).toEqual(['T100', 'p0', 'p2', 'p3', 'p5']);
    expect([await found('[a*].(b)'), await found('D7'), await found('D')]).toEqual([['p6'], ['T100'], []]);

    const { messageSearch } = await apps.world.store();
    const reach = (count) => messageSearch.reach({ text: 'T', isCall: true }, count);
    expect([await reach(1), await reach(11)]).toEqual([expect.any(Number), undefined]);
  });
});
