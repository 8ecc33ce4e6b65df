import { Option, type Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { Table } from '../../adapters/sheets/write-sheet.js';
import { LANGUAGES, type Language } from '../../lib/reasons/terms.js';
import type { CommonOptions } from './options.js';
import { printReport } from './output.js';

export type ExportOptions = CommonOptions & { language?: Language };

export function withLanguageOption(command: Command): Command {
  const option = new Option('--language <language>', "the file's; by default the configured one");
  return command.addOption(option.choices(LANGUAGES));
}

export async function exportTo<Item>(
  file: string,
  options: ExportOptions,
  config: Config,
  tableIn: (language: Language) => Table<Item> | Promise<Table<Item>>,
): Promise<void> {
  const { writeSheet, formatOfFile } = await import('../../adapters/sheets/write-sheet.js');
  const rows = await writeSheet(file, formatOfFile(file), await tableIn(options.language ?? config.language));
  printReport(options, { file, rows }, () => `Wrote ${rows} ${rows === 1 ? 'row' : 'rows'} to ${file}.`);
}
