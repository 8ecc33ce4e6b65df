import { readParameters } from '../../lib/http/inbound.js';
import { wholeNumber } from '../../lib/input/fields.js';
import { validate } from '../../lib/input/validate.js';
import { Juhe } from '../../sandbox/juhe.js';
import { Ledger } from '../../sandbox/ledger.js';
import type { PartyRequest } from '../../sandbox/party.js';
import { Pinduoduo } from '../../sandbox/pinduoduo.js';
import { stopSignal, untilAborted } from './context.js';
import { formatTable } from './output.js';

export interface SandboxOptions {
  platformPort: string;
  supplierPort: string;
}

const PORT = wholeNumber(0, 65_535);

/** Credentials are left out, since somebody may try the sandbox with real ones. */
const SHOWN_PARAMETERS = ['phoneno', 'cardnum', 'orderid', 'order_sn', 'status'];

export async function sandbox(options: SandboxOptions): Promise<void> {
  const platformPort = validate(PORT, options.platformPort, '--platform-port');
  const supplierPort = validate(PORT, options.supplierPort, '--supplier-port');
  const stopping = stopSignal();
  const ledger = new Ledger();
  const [platform, supplier] = [new Pinduoduo('pdd', ledger), new Juhe('juhe', ledger)];
  for (const party of [platform, supplier])
    party.onRequest = (request) => printLine(party.name, summaryOf(request));
  supplier.script = ({ kind, subject }) => {
    if (kind !== 'charge' || !subject.endsWith('9')) return undefined;
    printLine(supplier.name, 'drops its answer, since the number ends in 9');
    return 'drop-answer';
  };

  try {
    await platform.start(platformPort);
    await supplier.start(supplierPort);
    console.log(
      `Pinduoduo is at ${platform.url}/api/router, and juhe at ${supplier.url}. Ctrl-C stops them.`,
    );
    await untilAborted(stopping);
  } finally {
    await Promise.all([platform.stop(), supplier.stop()]);
  }
}

function summaryOf(request: PartyRequest): string {
  const parameters = readParameters(request);
  const shown = SHOWN_PARAMETERS.filter((name) => name in parameters);
  return [parameters.type ?? request.path, ...shown.map((name) => `${name}=${parameters[name] ?? ''}`)].join(
    ' ',
  );
}

function printLine(party: string, text: string): void {
  console.log(formatTable([[party.padEnd(4), text]]));
}
