import { Command, CommanderError } from 'commander';
import { messageOf } from '../../lib/errors.js';
import { DESCRIPTION, VERSION } from '../../lib/manifest.js';
import { InputError } from '../../lib/reasons/errors.js';
import { EXIT } from './exit-codes.js';

/** Each module is loaded only for the commands that it adds, so that a command starts quickly. */
const COMMANDS: [names: string[], load: () => Promise<{ addCommands: (program: Command) => void }>][] = [
  [['demo', 'sandbox', 'init', 'serve'], () => import('./starting.js')],
  [['check'], () => import('./check.js')],
  [['job'], () => import('./job.js')],
  [['orders'], () => import('./orders.js')],
  [['cards'], () => import('./cards.js')],
  [['messages'], () => import('./messages.js')],
  [['status'], () => import('./status.js')],
  [['route'], () => import('./route.js')],
  [['pause', 'resume'], () => import('./pause.js')],
  [['discrepancies'], () => import('./discrepancies.js')],
  [['reconcile'], () => import('./reconcile.js')],
  [['statements'], () => import('./statements.js')],
  [['summary', 'reconciled'], () => import('./reports.js')],
  [['db'], () => import('./database.js')],
];

/** Runs one command line, and leaves its status in `process.exitCode`. */
export async function runCommand(args: string[]): Promise<void> {
  const program = new Command('budan').description(DESCRIPTION).version(VERSION).exitOverride();
  const [first = ''] = args;
  const named = COMMANDS.filter(([names]) => names.includes(first));
  // The help, and the hint for a misspelt command, need them all.
  const needed = named.length > 0 || ['--version', '-V'].includes(first) ? named : COMMANDS;
  for (const { addCommands } of await Promise.all(needed.map(([, load]) => load()))) addCommands(program);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badUsage;
    } else {
      console.error(`budan: ${messageOf(error)}`);
      process.exitCode = error instanceof InputError ? EXIT.badUsage : EXIT.failed;
    }
  }
}
