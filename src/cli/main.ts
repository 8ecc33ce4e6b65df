#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../input/input-error.js';
import { DESCRIPTION, VERSION } from '../manifest.js';
import { addDatabaseCommands } from './database.js';
import { addDemoCommand } from './demo.js';
import { addDiscrepancyCommands } from './discrepancies.js';
import { addInitCommand } from './init.js';
import { addJobCommands } from './job.js';
import { addMessageCommands } from './messages.js';
import { addOrderCommands } from './orders.js';
import { EXIT } from './output.js';
import { addPauseCommands } from './pause.js';
import { addReconcileCommand } from './reconcile.js';
import { addSummaryCommand } from './reports.js';
import { addServeCommand } from './serve.js';
import { addStatusCommand } from './status.js';

const program = new Command('budan').description(DESCRIPTION).version(VERSION).exitOverride();
addDemoCommand(program);
addInitCommand(program);
addServeCommand(program);
addJobCommands(program);
addOrderCommands(program);
addMessageCommands(program);
addStatusCommand(program);
addPauseCommands(program);
addDiscrepancyCommands(program);
addReconcileCommand(program);
addSummaryCommand(program);
addDatabaseCommands(program);

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badUsage;
  } else {
    console.error(`budan: ${messageOf(error)}`);
    process.exitCode = error instanceof InputError ? EXIT.badUsage : EXIT.failed;
  }
}
