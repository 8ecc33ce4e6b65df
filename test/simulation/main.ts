// npm run simulate -- --help
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { program } from 'commander';
import { countOption } from '../support/options.js';
import { simulate } from './world.js';

const FINDINGS = [
  'lost',
  'chargedTwice',
  'falselyReported',
  'notNotified',
  'wronged',
  'unremedied',
  'lostCards',
  'undelivered',
  'misdelivered',
] as const;

type Share = Awaited<ReturnType<typeof runShare>>;

if (isMainThread) await main();
else parentPort?.postMessage(await runShare(workerData));

async function main() {
  const values = program
    .addOption(countOption('--seeds <count>', 'how many to run', 100_000))
    .addOption(countOption('--from <seed>', 'the first', 1))
    .addOption(countOption('--replay <seed>', 'tell one, event by event'))
    .parse()
    .opts<{ seeds: number; from: number; replay?: number }>();
  if (values.replay) {
    const audit = await simulate(values.replay, console.log);
    console.log(JSON.stringify(audit));
    process.exitCode = audit.isClean ? 0 : 1;
    return;
  }

  const [from, step] = [values.from, availableParallelism()];
  const shares = Array.from({ length: step }, async (_, offset) => {
    const worker = new Worker(new URL(import.meta.url), {
      workerData: { first: from + offset, end: from + values.seeds, step },
    });
    return (await once(worker, 'message'))[0] as Share;
  });
  const results = await Promise.all(shares);
  const total = (name: Exclude<keyof Share, 'failures'>) =>
    results.reduce((sum, result) => sum + result[name], 0);
  const failures = results.flatMap((result) => result.failures).sort((a, b) => a.seed - b.seed);

  for (const { seed, findings } of failures.slice(0, 10))
    console.log(`seed ${seed}: ${findings}; see it with --replay ${seed}`);
  console.log(
    `${total('runs')} seeds, ${total('succeeded')} orders succeeded, ${total('failed')} failed, ${total('reversed')} reversed, ${total('cardsDelivered')} cards delivered, ${total('messagesHandled')} messages handled, ${total('stops')} restores stopped; ${failures.length} seeds broke a promise`,
  );
  process.exitCode = failures.length > 0 || total('runs') === 0 ? 1 : 0;
}

async function runShare({ first, end, step }: { first: number; end: number; step: number }) {
  const result = {
    runs: 0,
    succeeded: 0,
    failed: 0,
    reversed: 0,
    cardsDelivered: 0,
    messagesHandled: 0,
    stops: 0,
    failures: [] as { seed: number; findings?: string }[],
  };
  let seed = first;
  process.on('unhandledRejection', (error: Error) => result.failures.push({ seed, findings: error.stack }));
  for (; seed < end; seed += step) {
    const audit = await simulate(seed);
    result.runs++;
    result.succeeded += audit.succeeded;
    result.messagesHandled += audit.messagesHandled;
    result.stops += Number(audit.wasStopped);
    result.failed += audit.failed;
    result.cardsDelivered += audit.cardsDelivered;
    result.reversed += audit.reversed;
    const found = FINDINGS.filter((name) => audit[name].length > 0);
    const findings =
      found.map((name) => `${name} (${audit[name].join(', ')})`).join(', ') || 'never acknowledged';
    if (!audit.isClean) result.failures.push({ seed, findings });
  }
  return result;
}
