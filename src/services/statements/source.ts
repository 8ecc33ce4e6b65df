import { basename } from 'node:path';
import type { Config } from '../../adapters/settings/schema.js';
import type { RowsApart } from '../../adapters/statements/bill-totals.js';
import { SignCheck, type ChargeLookup } from '../../adapters/statements/sign-check.js';
import type { StatementLine } from '../../domain/statements/listing.js';
import type { Party } from '../../domain/statements/statement.js';
import { billSettingsOf, statementSettingsOf } from './settings.js';

/** Where a statement's lines come from. If `read` throws, nothing is stored. */
export interface StatementSource {
  name: string;
  isFetched?: true;
  read(sink: LineSink): Promise<void>;
}

export interface LineSink {
  readonly party: Party;
  readonly config: Config;
  readonly chargedAmong: ChargeLookup;
  /** `shareRead` goes from 0 to 1. */
  add(pages: AsyncIterable<StatementLine[]>, shareRead?: () => number): Promise<void>;
  setApart(rows: RowsApart): void;
}

interface File {
  path: string;
  name: string;
}

export function fileSource(file: File): StatementSource {
  return {
    name: basename(file.name),
    read: (sink) => (sink.party.side === 'supplier' ? readStatementFile : readBillFile)(file, sink),
  };
}

// The readers of CSV and xlsx are slow to load, and most processes read no file.

async function readStatementFile(file: File, sink: LineSink): Promise<void> {
  const { Sheet } = await import('../../adapters/sheets/read-sheet.js');
  const { readStatement, statementLayout } = await import('../../adapters/statements/reading.js');
  const { name } = sink.party;
  const settings = statementSettingsOf(sink.config, name);
  const signs = new SignCheck(name, settings.negativeCharges, sink.chargedAmong);
  await Sheet.with(file, statementLayout(name, settings), (sheet) =>
    sink.add(readStatement(sheet, settings, signs), () => sheet.shareRead),
  );
}

async function readBillFile(file: File, sink: LineSink): Promise<void> {
  const { Sheet } = await import('../../adapters/sheets/read-sheet.js');
  const { BillReader, billLayout } = await import('../../adapters/statements/bill-reader.js');
  const { name } = sink.party;
  const settings = billSettingsOf(sink.config, name);
  const reader = new BillReader(settings);
  await Sheet.with(file, billLayout(name, settings), (sheet) =>
    sink.add(reader.pages(sheet), () => sheet.shareRead),
  );
  sink.setApart(reader.rowsApart);
}
