import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { describeReason } from '#src/lib/reasons/reason.js';
import { statementOf } from '#src/sandbox/statement.js';
import { describeEachDatabase } from '../support/databases.ts';
import { FIXTURES, loadFormat1, sql } from './fixture.ts';
import { SENTENCES } from './format-1-sentences.ts';

/** A row with its JSON parsed, and each reason as the text that format 1 had in its place. */
function inEnglish(row) {
  return JSON.parse(row, function revive(key, value) {
    if (typeof value === 'string' && value.startsWith('{') && key !== 'payload')
      value = JSON.parse(value, revive);
    if (['parked_reason', 'hold', 'action'].includes(key) && value?.code) return describeReason(value);
    if (!value?.cause) return value;
    const { cause, ...rest } = value;
    return { ...rest, ['key' in value ? 'text' : 'message']: describeReason(cause) };
  });
}

const TABLES = [...readFileSync(FIXTURES.mysql, 'utf8').matchAll(/^CREATE TABLE `(\w+)`/gm)].map(
  ([, name]) => name,
);

async function rowsOf(database: string, table: string, columns = ['*']) {
  const rows = await sql(database, `select ${columns.join()} from ${table}`);
  return rows.map((row) => JSON.stringify(row)).sort();
}

describeEachDatabase('a database of format 1', (newDatabase) => {
  test('keeps every row and value when it is opened, with each reason as a code that reads as before', async () => {
    const { world, database } = await loadFormat1(newDatabase);
    const before = await Promise.all(TABLES.map((table) => rowsOf(database, table)));

    await world.store();

    expect(TABLES).toHaveLength(17);
    for (const [place, table] of TABLES.entries()) {
      const [first] = before[place];
      if (first === undefined) continue;
      const after = await rowsOf(database, table, Object.keys(JSON.parse(first)));
      if (table !== 'budan_alerts') expect(after.join()).not.toContain('verbatim');
      expect({ [table]: after.map(inEnglish) }).toEqual({
        [table]: expect.arrayContaining(before[place].map(inEnglish)),
      });
    }
  });

  test('has its reasons in both languages', async () => {
    const { world } = await loadFormat1(newDatabase);
    const shown = async () => {
      const commands = [['status'], ['discrepancies', 'list', '--all'], ['orders', 'show', 'parked-held']];
      return (await Promise.all(commands.map((command) => world.cli(...command))))
        .map(({ stdout }) => stdout)
        .join();
    };
    const english = await shown();
    world.configure({ language: 'zh' });
    const chinese = await shown();

    for (const [before, after] of [
      ['by an operator: the buyer is checking the number', '人工挂起：the buyer is checking the number'],
      ['supplier own does not know the request', '供应商 own 查无此单'],
      ['it was imported, and the previous system may have charged it', '导入的订单，原系统可能已充值'],
      ['app crm did not confirm it', '应用 crm 未确认'],
      [
        'own lists the request as failed, and it is booked as charged here',
        'own 的账单显示失败，我方记为已充值',
      ],
      ['stopped by', '已挂起: the buyer'],
    ]) {
      expect(english).toContain(before);
      expect(chinese).toContain(after);
      expect(chinese).not.toContain(before);
    }
  });

  test('keeps its holds from a filter, and its closed discrepancies closed', async () => {
    const { world } = await loadFormat1(newDatabase);
    const { orders } = await world.cliJson(
      'orders',
      'repush',
      '--parked',
      '--dry-run',
      '--note',
      'all of them',
    );
    expect(orders.map(({ outOrderId }) => outOrderId).sort()).toEqual([
      'parked-exhausted',
      'parked-imported',
      'parked-unknown',
      'parked-untold',
    ]);

    const before = await world.cliJson('discrepancies', 'list', '--all');
    const { requestId, id } = before.find(({ closed }) => closed);
    const failed = { requestId, supplierOrderId: 'OWN-1', account: '', costFen: 4950, outcome: 'failed' };
    const file = `${world.folder}/${world.write('next.csv', statementOf([failed]))}`;
    const { stdout } = await world.cli(
      'reconcile',
      '--supplier',
      'own',
      '--date',
      '2025-03-09',
      file,
      '--json',
    );
    expect(JSON.parse(stdout).differences).toMatchObject([{ id, requestId }]);
    const ofRequest = (all) => all.filter((discrepancy) => discrepancy.requestId === requestId);
    // Format 1 kept no amount, so the comparison fills that in.
    expect(ofRequest(await world.cliJson('discrepancies', 'list', '--all'))).toEqual(
      ofRequest(before).map((kept) => ({ ...kept, amountFen: 4950 })),
    );
  });

  test('has every sentence that 0.1.0 could store turned into its code, also by an upgrade that was interrupted', async () => {
    const { world, database } = await loadFormat1(newDatabase);
    for (const [event, field, sentence] of SENTENCES) {
      const details = JSON.stringify({ [field]: sentence }).replaceAll("'", "''");
      await sql(
        database,
        `insert into budan_history (subject_id, at, event, details) values ('S', 1, '${event}', '${details}')`,
      );
    }
    await world.store();
    // As an upgrade leaves it that was interrupted: one row is converted, and one is not.
    await sql(database, 'insert into budan_schema values (-2)');
    await sql(
      database,
      `update budan_history set details = '{"action":"stopped"}' where details like '%"code":"park"%' and subject_id = 'S'`,
    );
    await world.cliJson('status');

    expect(await sql(database, 'select version from budan_schema order by 1')).toEqual([
      { version: 1 },
      { version: 2 },
    ]);
    const reasons = (await (await world.store()).history.of('S')).map(({ cause, action }) => cause ?? action);
    expect(reasons.map((reason) => [reason.code, describeReason(reason)])).toEqual(
      SENTENCES.map(([, , sentence, code]) => [code, sentence]),
    );
  });
});
