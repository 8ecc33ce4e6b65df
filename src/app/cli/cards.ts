import type { Command } from 'commander';
import { z } from 'zod';
import { noteText } from '../../engine/records/attribution.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import { rekeyCards } from '../../services/cards/key-rotation.js';
import { giveCards, giveRequest, showCards } from '../../services/orders/order-cards.js';
import { readStock, readStockHistory } from '../../services/cards/stock-levels.js';
import {
  importCards,
  importRequest,
  releaseCards,
  releaseRequest,
  removalRequest,
  removeCards,
} from '../../services/cards/stock-operations.js';
import { formatCards, formatGiven, formatImport, formatRemoval, formatStock } from './cards-text.js';
import { currentActor, withApp, withStore } from './context.js';
import { EXIT } from './exit-codes.js';
import { DRY_RUN, readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';

const FILE = ['<file>', 'CSV or xlsx, with the columns number, secret and expiresAt'] as const;
const ORDER = ['<outOrderId>', "the platform's order number"] as const;
const PLATFORM = ['--platform <name>', 'if several platforms have that number'] as const;
const NOTE = ['--note <text>', 'why, for the history'] as const;

type OrderOptions = CommonOptions & { platform?: string };

export function addCommands(program: Command): void {
  const cards = program
    .command('cards')
    .description("keep a stock of card codes, and see to an order's cards");
  reportingCommand(cards, 'import', 'add cards to the stock: all of a file, or none')
    .argument(...FILE)
    .requiredOption('--product <name>', 'what they are sold as')
    .option('--cost <yuan>', 'what each card cost')
    .option(...NOTE)
    .option(...DRY_RUN)
    .action(importFile);
  reportingCommand(cards, 'stock', 'count the cards of each product').action(printStock);
  reportingCommand(cards, 'history', 'show who imported, removed and released cards').action(printHistory);
  reportingCommand(cards, 'remove', 'take the cards of a file out of the stock for good')
    .argument(...FILE)
    .requiredOption(...NOTE)
    .option(...DRY_RUN)
    .action(remove);
  reportingCommand(cards, 'release', 'let cards that are in doubt be sold again')
    .option('--product <name>', 'only those of this product')
    .requiredOption(...NOTE)
    .option(...DRY_RUN)
    .action(release);
  reportingCommand(cards, 'show', "print an order's cards, and record the look in its history")
    .argument(...ORDER)
    .option(...PLATFORM)
    .requiredOption(...NOTE)
    .action(show);
  reportingCommand(cards, 'give', 'give a parked order the cards that you got by other means')
    .argument(...ORDER)
    .argument(...FILE)
    .option(...PLATFORM)
    .requiredOption(...NOTE)
    .option('--not-refunded', 'confirm that the platform has not refunded an order that is in doubt')
    .option(...DRY_RUN)
    .action(give);
  reportingCommand(cards, 'rekey', 'encrypt every card with the first cardKey')
    .option('--key-is-lost', 'give up the cards that no listed key opens')
    .action(rekey);
}

function importFile(path: string, options: CommonOptions): Promise<void> {
  const request = { ...readOptions(importRequest, options), actor: currentActor() };
  return withApp(options, async ({ services }) => {
    const report = await importCards(services, { path, name: path }, request);
    printReport(options, report, () => formatImport(report));
  });
}

function printStock(options: CommonOptions): Promise<void> {
  return withStore(options, async (context) => {
    const stock = await readStock(context);
    printReport(options, stock, () => formatStock(stock));
  });
}

function printHistory(options: CommonOptions): Promise<void> {
  return withStore(options, async ({ store, config }) => {
    const history = await readStockHistory({ store, config });
    const rows = history.map(({ at, actor = '', actionCode, note }) => [
      formatTime(at, config.timezone),
      actor,
      actionCode ? say(actionCode, config) : '',
      typeof note === 'string' ? note : '',
    ]);
    printReport(options, history, () => formatTable([['TIME', 'WHO', 'WHAT', 'NOTE'], ...rows]));
  });
}

function remove(path: string, options: CommonOptions): Promise<void> {
  const request = { ...readOptions(removalRequest, options), actor: currentActor() };
  return withApp(options, async ({ services }) => {
    const report = await removeCards(services, { path, name: path }, request);
    printReport(options, report, () => formatRemoval(report));
    if (report.unknownLines.length > 0) process.exitCode = EXIT.failed;
  });
}

function release(options: CommonOptions): Promise<void> {
  const request = { ...readOptions(releaseRequest, options), actor: currentActor() };
  return withApp(options, async ({ services }) => {
    const report = await releaseCards(services, request);
    printReport(
      options,
      report,
      () => `Cards ${report.dryRun ? 'that would be ' : ''}released: ${report.released}.`,
    );
  });
}

function show(outOrderId: string, options: OrderOptions): Promise<void> {
  const attribution = { ...readOptions(z.object({ note: noteText }), options), actor: currentActor() };
  return withApp(options, async ({ services }) => {
    const shown = await showCards(
      services,
      { outOrderId: [outOrderId], platform: options.platform },
      attribution,
    );
    printReport(options, shown, () => formatCards(shown));
  });
}

function give(outOrderId: string, path: string, options: OrderOptions): Promise<void> {
  const request = { ...readOptions(giveRequest, options), actor: currentActor() };
  const query = { outOrderId: [outOrderId], platform: options.platform };
  return withApp(options, async ({ services }) => {
    const report = await giveCards(services, query, { path, name: path }, request);
    printReport(options, report, () => formatGiven(report));
  });
}

function rekey(options: CommonOptions & { keyIsLost?: boolean }): Promise<void> {
  return withStore(options, async (context) => {
    const report = await rekeyCards(context, options);
    printReport(
      options,
      report,
      () => `Encrypted anew: ${report.rekeyed}. Given up as unreadable: ${report.unreadable}.`,
    );
  });
}
