import { InputError } from '../input/input-error.js';
import { keepListedResults } from '../orders/listed-results.js';
import type { OrderRunner } from '../orders/order-runner.js';
import type { ListedResult, Order } from '../orders/order.js';
import type { OrderRules } from '../orders/rules.js';
import { stateOf, type OrderStatus } from '../orders/status.js';
import type { JobContext } from '../retry/job.js';
import { isParked } from '../retry/record.js';
import { operatorEvent } from '../retry/signature.js';
import { LongIds } from '../sheets/ids.js';
import { atLine, isRemark, MISSHAPEN, Sheet, type Row } from '../sheets/read-sheet.js';
import { isTotalsLabel, StatedTotals } from '../sheets/stated-totals.js';
import type { OrderStore } from '../store/order-store.js';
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

export interface ImportReport {
  dryRun: boolean;
  imported: number;
  /** Of those imported. */
  parked: number;
  alreadyThere: number;
  /** Of those already there, with another result than the file's. They are left as they are. */
  conflictCount: number;
  conflicts: { platform: string; outOrderId: string; here: OrderStatus; inFile: OrderStatus }[];
}

/** Takes the previous system's orders in. The whole file is checked before the first is stored. */
export class OrderImport {
  constructor(
    private readonly orders: OrderStore,
    private readonly runner: OrderRunner,
    private readonly rules: OrderRules,
  ) {}

  run(
    path: string,
    { platform, dryRun }: { platform?: string; dryRun: boolean },
    { actor, signal, onProgress }: JobContext,
  ): Promise<ImportReport> {
    return Sheet.with({ path, name: path }, IMPORT_LAYOUT, async (sheet) => {
      const statuses = await this.check(sheet, platform);
      const total = statuses.size;
      const report: ImportReport = {
        dryRun,
        imported: 0,
        parked: 0,
        alreadyThere: 0,
        conflictCount: 0,
        conflicts: [],
      };
      const batch: OldOrder[] = [];
      for await (const [, order] of this.read(sheet, platform)) {
        const isFirstMention = statuses.delete(keyOf(order));
        if (!isFirstMention) continue;
        batch.push(order);
        if (batch.length < ORDERS_PER_COMMIT && statuses.size > 0) continue;
        if (signal?.aborted) throw new Error('it was interrupted; import the same file again to finish');
        await this.store(batch.splice(0), actor, report);
        onProgress?.(total - statuses.size, total);
      }
      return report;
    });
  }

  private async check(
    sheet: Sheet<ImportField>,
    platform: string | undefined,
  ): Promise<Map<string, OrderStatus>> {
    const statuses = new Map<string, OrderStatus>();
    const [numbers, accounts] = [new LongIds('the order number'), new LongIds('account')];
    for await (const [lineNumber, order] of this.read(sheet, platform)) {
      numbers.add(order.outOrderId, lineNumber);
      accounts.add(order.account, lineNumber);
      const earlier = statuses.get(keyOf(order)) ?? order.status;
      if (earlier !== order.status)
        throw new InputError(
          `line ${lineNumber}: order ${order.outOrderId} is ${order.status} here, and ${earlier} further up`,
        );
      statuses.set(keyOf(order), order.status);
    }
    numbers.refuseIfRounded();
    accounts.refuseIfRounded();
    return statuses;
  }

  private async *read(
    sheet: Sheet<ImportField>,
    platform: string | undefined,
  ): AsyncIterable<[lineNumber: number, order: OldOrder]> {
    const readOrder = oldOrderReader(this.rules, platform);
    const stated = new StatedTotals();
    let rows = 0;
    for await (const row of sheet.rows()) {
      const { number: lineNumber, fits } = row;
      if (!isOfAnOrder(row, stated)) continue;
      if (!fits) throw new InputError(`line ${lineNumber}: ${MISSHAPEN}`);
      rows++;
      yield [lineNumber, atLine(row, () => readOrder(row))];
    }
    const wrong = stated.all.find(
      ({ kind, label, candidates }) =>
        kind === 'count' && !SUCCEEDED_LABEL.test(label) && !candidates.includes(rows),
    );
    if (wrong)
      throw new InputError(
        `line ${wrong.lineNumber}: the total says ${String(wrong.candidates[0])} rows, but the file has ${rows}; it may be cut off`,
      );
  }

  private async store(batch: OldOrder[], actor: string, report: ImportReport): Promise<void> {
    let held: (Order | undefined)[] = [];
    let parked = 0;
    await this.runner.write(
      async (stepperAt) => {
        const results = await this.orders.admitMany(
          batch.map((old) => ({
            number: old,
            create: (time) => {
              const stepper = stepperAt(time);
              const order = importedOrder(old, this.rules, stepper.moment);
              const change = stepper.start(order.id, order);
              change.history.unshift(operatorEvent('imported', { actor }));
              return change;
            },
          })),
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
      listed.set(order.id, result);
      if (report.conflictCount++ < MAX_CONFLICTS_LISTED)
        report.conflicts.push({ platform, outOrderId, here: order.status, inFile });
    }
    if (!report.dryRun) await keepListedResults(this.runner, listed, actor);
  }
}

/** Any other line is a title, a remark or a total. */
function isOfAnOrder(row: Row<ImportField>, stated: StatedTotals): boolean {
  const { values, fits, isBelowHeader } = row;
  const { outOrderId = '', status = '' } = values;
  // Whatever its number looks like, and whatever its other cells say of amounts.
  if (outOrderId !== '' && !isTotalsLabel(outOrderId) && isStatusName(status)) {
    stated.passOver();
    return true;
  }
  return !stated.read(row, outOrderId) && isBelowHeader && ((fits && status !== '') || !isRemark(row));
}

function keyOf({ platform, outOrderId }: OldOrder): string {
  return `${platform} ${outOrderId}`;
}
