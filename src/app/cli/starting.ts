import type { Command } from 'commander';
import type { DemoOptions } from './demo.js';
import { init } from './init.js';
import { withConfigOption, type CommonOptions } from './options.js';
import type { SandboxOptions } from './sandbox.js';

export function addCommands(program: Command): void {
  program
    .command('demo')
    .description('run the real service against a sandbox that fails on purpose')
    .option('--keep', 'stay up afterwards')
    .option('--database <url>', 'an empty database to use', 'sqlite:demo.db')
    .option('--seed <number>', 'picks the faults', '1')
    .action(async (options: DemoOptions) => (await import('./demo.js')).demo(options));
  program
    .command('sandbox')
    .description('stand in for Pinduoduo and juhe on loopback, and print what they receive')
    .option('--platform-port <port>', "Pinduoduo's port", '9001')
    .option('--supplier-port <port>', "juhe's port", '9002')
    .action(async (options: SandboxOptions) => (await import('./sandbox.js')).sandbox(options));
  withConfigOption(program.command('init'))
    .description('write a commented configuration with fresh secrets')
    .action(init);
  withConfigOption(program.command('serve'))
    .description('migrate the database, then run intake, workers and jobs')
    .action(async (options: CommonOptions) => (await import('./serve.js')).serve(options));
}
