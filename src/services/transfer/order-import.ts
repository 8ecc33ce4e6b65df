import { dateNormaliser } from '../../adapters/sheets/dates.js';
import { LongIds } from '../../adapters/sheets/ids.js';
import { atLine, Sheet } from '../../adapters/sheets/read-sheet.js';
import { refusalAt } from '../../adapters/sheets/refusals.js';
import { isRecord } from '../../adapters/sheets/row-kinds.js';
import { StatedTotals } from '../../adapters/sheets/stated-totals.js';
import type { OrderStore } from '../../adapters/store/orders/order-store.js';
import { keepListedResult } from '../../domain/orders/interventions.js';
import type { ListedResult, Order } from '../../domain/orders/order.js';
import { stateOf, type OrderStatus } from '../../domain/orders/status.js';
import type { ImportReport } from '../../domain/views/orders.js';
import type { JobContext } from '../../engine/job.js';
import { operatorEvent } from '../../engine/records/attribution.js';
import type { Rule } from '../../engine/records/lifecycle.js';
import { isParked, type Change } from '../../engine/records/record.js';
import type { TransactionTime } from '../../engine/records/record-store.js';
import { RefusedError } from '../../lib/reasons/errors.js';
import type { Setup } from '../operations/context.js';
import type { OrderEngine } from '../orders/order-engine.js';
import {
  IMPORT_LAYOUT,
  importedOrder,
  isStatusName,
  oldOrderReader,
  type ImportField,
  type OldOrder,
} from './imported-order.js';

const ORDERS_PER_COMMIT = 500;
const MAX_CONFLICTS_LISTED = 1000;
const SUCCEEDED_LABEL = /成功|succe/i;

/** Takes the previous system's orders in. The whole file is checked before the first is stored. */
export class OrderImport {
  constructor(
    private readonly orders: OrderStore,
    private readonly engine: OrderEngine,
    private readonly setup: Setup,
  ) {}

  run(
    file: { path: string; name: string },
    { platform, dryRun }: { platform?: string; dryRun: boolean },
    { actor, signal, onProgress }: JobContext,
  ): Promise<ImportReport> {
    return Sheet.with(file, IMPORT_LAYOUT, async (sheet) => {
      const untaken = await this.check(sheet, platform);
      const total = untaken.size;
      const report: ImportReport = {
        dryRun,
        imported: 0,
        parked: 0,
        alreadyThere: 0,
        conflictCount: 0,
        conflicts: [],
      };
      const batch: OldOrder[] = [];
      let taken = 0;
      for await (const [, order] of this.read(sheet, platform)) {
        const isFirstMention = untaken.delete(keyOf(order));
        if (!isFirstMention) continue;
        taken++;
        batch.push(order);
        if (batch.length < ORDERS_PER_COMMIT && taken < total) continue;
        if (signal?.aborted) throw new RefusedError({ code: 'import-interrupted' });
        await this.store(batch.splice(0), actor, report);
        onProgress?.(taken, total);
      }
      return report;
    });
  }

  /** Resolves to the status of each distinct order, by its key. */
  private async check(
    sheet: Sheet<ImportField>,
    platform: string | undefined,
  ): Promise<Map<string, OrderStatus>> {
    const statuses = new Map<string, OrderStatus>();
    const [numbers, accounts] = [new LongIds('the order number'), new LongIds('account')];
    for await (const [lineNumber, order] of this.read(sheet, platform)) {
      numbers.add(order.outOrderId, lineNumber);
      accounts.add(order.account, lineNumber);
      const { outOrderId, status } = order;
      const earlier = statuses.get(keyOf(order)) ?? status;
      if (earlier !== status)
        throw refusalAt(lineNumber, { code: 'import-two-statuses', outOrderId, status, earlier });
      statuses.set(keyOf(order), status);
    }
    numbers.refuseIfRounded();
    accounts.refuseIfRounded();
    return statuses;
  }

  private async *read(
    sheet: Sheet<ImportField>,
    platform: string | undefined,
  ): AsyncIterable<[lineNumber: number, order: OldOrder]> {
    const readOrder = oldOrderReader(this.setup, platform, await dateNormaliser(sheet, 'receivedAt'));
    const stated = new StatedTotals();
    let rows = 0;
    for await (const page of sheet.pages()) {
      for (const row of page) {
        const { outOrderId: id, status } = row.values;
        const keyCells = { id, hasKnownStatus: isStatusName(status ?? ''), status };
        if (!atLine(row, () => isRecord(row, keyCells, stated))) continue;
        rows++;
        yield [row.number, atLine(row, () => readOrder(row))];
      }
    }
    stated.verify(({ kind, label, candidates }) => {
      const isWrong = kind === 'count' && !SUCCEEDED_LABEL.test(label) && !candidates.includes(rows);
      return isWrong ? [{ code: 'row-count', rows: candidates[0] ?? 0 }, String(rows)] : undefined;
    });
  }

  private async store(batch: OldOrder[], actor: string, report: ImportReport): Promise<void> {
    let held: (Order | undefined)[] = [];
    let parked = 0;
    await this.engine.enqueue(
      async (admit) => {
        const history = [operatorEvent({ code: 'import' }, { actor })];
        const create = (old: OldOrder, time: TransactionTime): Change<Order> | undefined =>
          admit(time, (context) => {
            const subject = importedOrder(old, this.setup.rules, context);
            return [{ id: subject.id, subject, history }];
          })[0];
        const results = await this.orders.admitMany(
          batch.map((old) => ({ number: old, create: (time) => create(old, time) })),
          { dryRun: report.dryRun },
        );
        const changes = results.flatMap(({ created }) => created ?? []);
        held = results.map((result) => result.held);
        parked = changes.filter(({ record }) => isParked(record)).length;
        return report.dryRun ? [] : changes;
      },
      { mayClaim: false },
    );

    report.parked += parked;
    const listed = new Map<string, ListedResult>();
    for (const [place, { platform, outOrderId, status: inFile }] of batch.entries()) {
      const [order, result] = [held[place], stateOf(inFile)];
      report[order ? 'alreadyThere' : 'imported']++;
      if (!order || result === 'processing' || stateOf(order.status) === result) continue;
      if (isAwaitingCards(order) && result === 'succeeded') continue;
      listed.set(order.id, result);
      if (report.conflictCount++ < MAX_CONFLICTS_LISTED)
        report.conflicts.push({ platform, outOrderId, here: order.status, inFile });
    }
    const keep: Rule<Order> = ({ subject }) => {
      const result = listed.get(subject.id);
      return result && keepListedResult(subject, result, { actor });
    };
    await this.engine.intervene([...listed.keys()], keep, { dryRun: report.dryRun });
  }
}

/** An earlier import said that it succeeded, and it has no result only for want of its cards. */
function isAwaitingCards({ terms, status, progress }: Order): boolean {
  const isOpen = stateOf(status) === 'processing';
  return (
    isOpen && terms.isImported === true && terms.deliversCards === true && progress.listedAs === 'succeeded'
  );
}

function keyOf({ platform, outOrderId }: OldOrder): string {
  return `${platform} ${outOrderId}`;
}
