import { expect, test } from '@jest/globals';
import { api, parkOrders, QUICK_TO_PARK, raiseDiscrepancy } from '../support/admin.ts';
import { Apps } from '../support/apps.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, times } from '../support/waiting.ts';
import { orderNumber } from '../support/world.ts';

const NOTHING = { historyRows: 0, messages: 0, jobRuns: 0, statementLines: 0 };

describeEachDatabase('retention', (newDatabase) => {
  test('prunes nothing by default, then only what is finished and old, and repeats stay known', async () => {
    const apps = await Apps.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    const { world } = apps;
    const prune = async (parameters = {}) => (await api(world, 'jobs/retention/run', parameters)).body;
    await Promise.all(times(150, (index) => world.place(orderNumber(index + 10))));
    await world.expectCleanLedger();
    await parkOrders(world, [1], 'platform');
    await raiseDiscrepancy(world, 'N10');
    await apps.send('wide', { to: undefined, topic: 'invoice.created' });
    await Promise.all(times(249, (index) => apps.send(`m${index}`)));
    for (const max of [100, 100, 100])
      await Promise.all(
        (await apps.pull({ max })).map(({ receipt }) => apps.post('crm', '/confirm', { receipt })),
      );
    const [{ sendingId }] = (await (await world.store()).messageSearch.list({ ids: ['m1'] }, 1)).map(
      ({ message }) => message,
    );

    expect(await prune()).toEqual(NOTHING);
    await world.restart({ retention: { history: '730d', messages: '1d' }, jobs: { retention: 'off' } });
    expect(await prune()).toEqual(NOTHING);
    // No configuration may be this eager.
    await world.service.reload(() => ({
      ...world.service.app.config,
      retention: { history: 1, messages: 1 },
    }));
    expect(await prune({ dryRun: true })).toMatchObject({ messages: 250, historyRows: 298 + 250 });
    expect(await prune()).toMatchObject({ messages: 250, historyRows: 298, jobRuns: expect.any(Number) });

    expect((await world.order('N11')).story).toEqual([]);
    expect((await world.order('N10')).story).toEqual(['send charged', 'callback delivered', 'discrepancy']);
    expect((await world.order('N1')).story).toEqual(['send charged', 'callback rejected', 'parked']);
    await apps.until({}, { id: 'wide', to: 'books', state: 'waiting', payload: '{"id":"wide"}' });
    expect((await (await world.store()).messageSearch.contentOf({ sendingId, deliveryId: '' })).payload).toBe(
      'null',
    );

    await world.place(orderNumber(11));
    expect(
      (await apps.post('shop', '', { id: 'm1', topic: 'note', to: 'crm', payload: { id: 'm1' } })).status,
    ).toBe(200);
    expect(world.ledger.charges).toHaveLength(151);
    expect(await apps.pull()).toEqual([]);
  });

  test('passes that are cut short get past what stays, and what a person did is kept', async () => {
    const { world } = await Apps.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    await parkOrders(
      world,
      times(150, (index) => index + 10),
      'platform',
    );
    await parkOrders(world, [1], 'supplier');
    await world.cliJson('orders', 'resolve', 'N1', '--as', 'charged', '--note', 'they said so');
    await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    const { pruning } = await world.store();
    for (let pass = 0; pass < 4; pass++) {
      const batches = pruning.history({ before: Date.now() + 1000, dryRun: false });
      await batches[Symbol.asyncIterator]().next();
    }
    expect((await world.order('N1')).story).toEqual(['operator resolved as charged']);
  });

  test('a story with a recent event stays whole', async () => {
    const { world } = await Apps.start({ ...QUICK_TO_PARK, database: await newDatabase() });
    await parkOrders(world, [1], 'platform');
    const { history } = await world.order('N1');
    const before = history.at(-1).at + 1;
    await eventually(() => expect(Date.now()).toBeGreaterThan(before));
    await world.runJob({ includeParked: true });
    const { story } = await world.until('N1', { status: 'CHARGED_NOTIFIED' });
    for await (const taken of (await world.store()).pruning.history({ before, dryRun: false }))
      expect(taken).toBe(0);
    expect((await world.order('N1')).story).toEqual(story);
  });
});
