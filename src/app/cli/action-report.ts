import type { Config } from '../../adapters/settings/schema.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { EXIT } from './exit-codes.js';
import type { CommonOptions } from './options.js';
import { formatTable, printReport, say } from './output.js';

/** `rows` name what the action was tried on, each with why it was refused, if it was. */
export function printActionReport(
  options: CommonOptions,
  report: { dryRun: boolean; done: number; refused: number },
  pastTense: string,
  rows: { names: string[]; refusalCode?: Reason; isMarked?: boolean }[],
  config: Config,
): void {
  const outcome = report.dryRun ? `would be ${pastTense}` : pastTense;
  printReport(options, report, () => {
    const table = formatTable(
      rows.map(({ names, refusalCode: refusal, isMarked }) => [
        ...names,
        refusal
          ? `refused: ${say(refusal, config)}`
          : outcome + (isMarked ? ', unless its open request is charged' : ''),
      ]),
    );
    return `${table}\n${report.done} ${outcome}, ${report.refused} refused`.trimStart();
  });
  if (report.refused > 0) process.exitCode = EXIT.failed;
}
