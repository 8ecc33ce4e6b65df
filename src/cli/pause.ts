import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Config } from '../config/schema.js';
import { InputError, validate } from '../input/input-error.js';
import { appDestination } from '../messages/message.js';
import { limitsOf } from '../operations/limits.js';
import { platformDestination, supplierDestination } from '../orders/destination.js';
import { noteText } from '../retry/signature.js';
import { DESTINATION_SYNC_MS } from '../retry/destination-sync.js';
import { EVERYTHING } from '../retry/destinations.js';
import { currentActor, reportingCommand, withStore, type CommonOptions } from './context.js';
import { printReport } from './output.js';

interface Options extends CommonOptions {
  supplier?: string;
  platform?: string;
  app?: string;
  all?: boolean;
  note?: string;
}

export function addPauseCommands(program: Command): void {
  const targeted = (name: string, description: string): Command =>
    reportingCommand(program, name, description)
      .option('--supplier <name>', 'this supplier')
      .option('--platform <name>', "this platform's callbacks")
      .option('--app <name>', 'deliveries to this app')
      .option('--all', 'every supplier, platform and app');
  targeted('pause', 'stop calling a supplier, a platform, an app or everything, on all nodes')
    .option('--note <text>', 'why')
    .action(pause);
  targeted('resume', 'end a pause').action(resume);
}

function pause(options: Options): Promise<void> {
  const signature = { actor: currentActor(), note: validate(noteText.optional(), options.note, '--note') };
  return withStore(options, async ({ destinations }, config) => {
    const target = targetOf(options, config);
    await destinations.pause(target, signature);
    // So that when the command returns, every node that can reach the database has heard.
    await sleep(3 * DESTINATION_SYNC_MS);
    printReport(
      options,
      { paused: [target] },
      () => `Paused ${nameOf(target)}. Orders and messages are still taken, and calls in flight will end.`,
    );
  });
}

function resume(options: Options): Promise<void> {
  return withStore(options, async ({ destinations }, config) => {
    const paused = [...(await destinations.pauses()).keys()];
    const target = targetOf(options, config, paused);
    if (target !== EVERYTHING && paused.includes(EVERYTHING)) {
      throw new Error('everything is paused; end that with `budan resume --all`');
    }
    const resumed = paused.filter((name) => target === EVERYTHING || name === target);
    await destinations.resume(resumed);
    printReport(options, { resumed }, () =>
      resumed.length > 0 ? `Resumed ${resumed.map(nameOf).join(', ')}.` : 'It was not paused.',
    );
  });
}

/** A pause may outlive its supplier's place in the configuration, and can still be ended. */
function targetOf({ supplier, platform, app, all }: Options, config: Config, paused: string[] = []): string {
  const [target, ...others] = [
    supplier === undefined ? [] : supplierDestination(supplier),
    platform === undefined ? [] : platformDestination(platform),
    app === undefined ? [] : appDestination(app),
    all ? EVERYTHING : [],
  ].flat();
  if (target === undefined || others.length > 0)
    throw new InputError('give one of --supplier, --platform, --app and --all');
  if (![EVERYTHING, ...limitsOf(config).keys(), ...paused].includes(target))
    throw new InputError(`${nameOf(target)} is not configured`);
  return target;
}

function nameOf(target: string): string {
  return target === EVERYTHING ? 'everything' : target.replace(':', ' ');
}
