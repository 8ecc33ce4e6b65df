import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readSheet } from 'read-excel-file/node';
import { api } from '../support/admin.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { booksOf } from '../support/month.ts';
import { times } from '../support/waiting.ts';
import { World } from '../support/world.ts';

describeEachDatabase('discrepancies', (newDatabase) => {
  async function start() {
    const world = await World.start({ database: await newDatabase() });
    const idsOf = async (query) =>
      (await api(world, `discrepancies?${query}`)).body.map(({ id }) => id).sort();
    return { world, books: await booksOf(world), idsOf };
  }

  test('are filtered, counted and exported by party, kind, day, state and number', async () => {
    const { world, books, idsOf } = await start();
    await books.orders('A,2026-03-01 10:00,10,9,own');
    const { orderId } = await world.order('A');
    const order = { orderId, outOrderId: 'A', platform: 'shop' };
    await books.discrepancies(
      { id: 'a', ...order, supplier: 'own', requestId: 'R1', amountFen: -40, at: '2026-03-01T23:59:59' },
      { id: 'b', ...order, kind: 'not-paid', amountFen: -1000, at: '2026-03-02T00:00' },
      { id: 'c', supplier: 'gone', requestId: 'R2', kind: 'missing-locally' },
      { id: 'd', supplier: 'own', requestId: 'R3', amountFen: 25 },
    );
    await world.cliJson('discrepancies', 'close', 'd', '--note', 'kept');

    for (const [query, ids] of Object.entries({
      '': 'abc',
      'all=true': 'abcd',
      'closed=true': 'd',
      'supplier=own': 'a',
      'supplier=gone': 'c',
      'platform=shop': 'b',
      'platform=shop&supplier=own': 'a',
      'kind=not-paid,missing-locally': 'bc',
      'until=2026-03-01': 'ac',
      'since=2026-03-02': 'b',
      'search=A': 'ab',
      'search=R2': 'c',
    }))
      expect([query, (await idsOf(query)).join('')]).toEqual([query, ids]);
    for (const query of ['supplier=onw', 'kind=unpaid', 'since=2026-03-02&until=2026-03-01', 'before=x'])
      expect([query, (await api(world, `discrepancies?${query}`)).status]).toEqual([query, 400]);

    expect((await api(world, 'discrepancies/totals?all=true')).body).toEqual({
      ...{ count: 4, lossFen: -1040, gainFen: 25, withoutAmount: 1 },
      ...{ open: 3, unexplainedFen: 1040 },
    });
    expect((await world.cli('discrepancies', 'list', '--supplier', 'own')).stdout).toMatch(
      /a +2026-03-01 +own +shop +A +amount-mismatch +-¥0\.40 .*\nIn all 1: losses -¥0\.40/,
    );
    const file = join(world.folder, 'own.xlsx');
    await world.cliJson(
      'discrepancies',
      'export',
      file,
      '--supplier',
      'own',
      '--until',
      '2026-03-31',
      '--language',
      'zh',
    );
    const [headers, ...rows] = await readSheet(file);
    expect(
      rows.map((row) => Object.fromEntries(headers.map((name, place) => [name, row[place]]))),
    ).toMatchObject([
      {
        类型: '金额不一致',
        内容: expect.stringContaining('账单金额为'),
        '差额（元）': -0.4,
        期间: '截至 2026-03-31',
      },
    ]);
  });

  test('a command pages through them, each once', async () => {
    const { world, books } = await start();
    await books.discrepancies(...times(5, () => ({ supplier: 'own' })));
    const pages = [];
    for (let more = []; more;) {
      const { stdout, stderr } = await world.cli('discrepancies', 'list', '--json', '--limit', '2', ...more);
      pages.push(
        JSON.parse(stdout)
          .map(({ id }) => id)
          .join(),
      );
      more = /--before \S+/.exec(stderr)?.[0].split(' ');
    }
    expect(pages).toEqual(['d5,d4', 'd3,d2', 'd1']);
  });

  test('a filter closes only what was counted: not one found since, nor one whose amount changed', async () => {
    const { world, books, idsOf } = await start();
    await books.discrepancies(...times(2100, () => ({ supplier: 'own', amountFen: -1 })), {
      id: 'other',
      supplier: 'juhe',
    });
    const close = (...more) =>
      world.cli('discrepancies', 'close', '--supplier', 'own', '--note', 'agreed', ...more);
    const count = async () => (await api(world, 'discrepancies/selection?supplier=own')).body;

    const first = await count();
    expect(await close()).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(`2100: losses -¥21.00[^]*--confirm ${first.confirm}`),
    });
    expect((await api(world, 'discrepancies/close', { supplier: 'own', note: 'agreed' })).status).toBe(400);

    await books.discrepancies({ supplier: 'own', amountFen: -5000 });
    expect(await close('--confirm', first.confirm)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('changed'),
    });
    const second = await count();
    await books.changeAmount('d1', -2);
    const refusal = await api(world, 'discrepancies/close', {
      supplier: 'own',
      note: 'agreed',
      confirm: second.confirm,
    });
    expect(refusal).toMatchObject({ status: 409, body: { detailCode: { code: 'selection-changed' } } });

    const third = await count();
    expect(third).toMatchObject({ count: 2101, lossFen: -7101 });
    expect(await close('--confirm', third.confirm)).toMatchObject({ code: 0, stdout: 'Closed 2101.\n' });
    expect(await idsOf('')).toEqual(['other']);
  });

  test('one whose amount changes between the count and the commit stays open', async () => {
    const { world, books, idsOf } = await start();
    await books.discrepancies({ supplier: 'own', amountFen: -1 }, { supplier: 'own' });
    const { discrepancies } = await world.store();
    const seen = await discrepancies.open({ includeClosed: false });
    await books.changeAmount('d1', -5000);

    const outcomes = await discrepancies.close(seen, { actor: 'lead' });

    expect(Object.fromEntries(outcomes)).toEqual({ d1: 'changed', d2: 'closed' });
    expect(await idsOf('')).toEqual(['d1']);
  });
});
