import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { CheckReport, Finding } from '../../domain/views/check.js';
import { messageOf } from '../../lib/errors.js';
import { parseJson } from '../../lib/input/json.js';
import { InputError } from '../../lib/reasons/errors.js';
import { checkRequest, runChecks } from '../../services/check/check.js';
import { findingOf } from '../../services/check/finding.js';
import { currentActor, stopSignal, withApp } from './context.js';
import { formatTranscript } from './details-text.js';
import { EXIT } from './exit-codes.js';
import { readOptions, reportingCommand, type CommonOptions } from './options.js';
import { formatOrder } from './order-text.js';
import { formatTable, printReport, say } from './output.js';

type Options = CommonOptions & { supplier?: string; data?: string };

export function addCommands(program: Command): void {
  reportingCommand(program, 'check', 'try the configuration, the database and the credentials')
    .option('--alert', 'send a test alert')
    .option('--supplier <name>', 'check this supplier alone, and show each request and answer')
    .option('--charge', 'make one real order at that supplier')
    .option('--product <name>', "the order's product")
    .option('--account <account>', "the order's account; cards need none")
    .option('--data <json>', "the order's data")
    .option('--wait <duration>', "how long to wait for the order's result", '1m')
    .action(check);
}

async function check(options: Options): Promise<void> {
  const request = readOptions(checkRequest, { ...options, data: options.data && parseJson(options.data) });
  const print = (report: CheckReport, asText: () => string): void => {
    printReport(options, report, asText);
    if (!report.ok) process.exitCode = EXIT.failed;
  };
  const progress = { hasStarted: false };
  try {
    await withApp(options, async ({ services, config }) => {
      progress.hasStarted = true;
      const report = await runChecks(services, request, { actor: currentActor(), signal: stopSignal() });
      print(report, () => formatReport(report, config, options));
    });
  } catch (error) {
    if (progress.hasStarted) throw error;
    const subject = error instanceof InputError ? 'configuration' : 'database';
    const finding = findingOf({ subject }, ['failed', { code: 'verbatim', text: messageOf(error) }]);
    print({ ok: false, findings: [finding] }, () => formatTable([rowOf(finding, finding.message)]));
  }
}

/** The requests are shown of what failed, and of a supplier that was named. */
function formatReport({ findings, order }: CheckReport, config: Config, { supplier }: Options): string {
  const transcripts = findings.flatMap(({ subject, name = '', status, transcript = [] }) =>
    transcript.length > 0 && (status === 'failed' || supplier !== undefined)
      ? `${subject} ${name}\n${formatTranscript(transcript)}`
      : [],
  );
  const table = formatTable(findings.map((finding) => rowOf(finding, say(finding.messageCode, config))));
  return [...transcripts, ...(order ? [formatOrder(order, config)] : []), table].join('\n\n');
}

function rowOf({ status, subject, name = '' }: Finding, message: string): string[] {
  return [status === 'failed' ? 'FAILED' : status, `${subject} ${name}`, message];
}
