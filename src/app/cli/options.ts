import type { Command } from 'commander';
import type { z } from 'zod';
import { validate } from '../../lib/input/validate.js';

export interface CommonOptions {
  config: string;
  json?: boolean;
}

export const DRY_RUN = ['--dry-run', 'report what would happen, and change nothing'] as const;

export function withConfigOption(command: Command): Command {
  return command.option('--config <file>', 'the configuration', 'budan.yaml');
}

export function reportingCommand(parent: Command, name: string, description: string): Command {
  return withConfigOption(parent.command(name).description(description)).option('--json', 'print only JSON');
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Those of a command's options that the schema knows. */
export function readOptions<Query>(schema: z.ZodType<Query> & { shape: object }, options: object): Query {
  const known = Object.entries(options).filter(([name]) => name in schema.shape);
  return validate(schema, Object.fromEntries(known), 'the options', (name) => `--${name}`);
}

export interface PagingOptions extends CommonOptions {
  limit: string;
  before?: string;
}

export function withLimitOption(command: Command): Command {
  return command.option('--limit <count>', 'list at most this many', '1000');
}

export function withPagingOptions(command: Command): Command {
  return withLimitOption(command).option(
    '--before <id>',
    'the next page: the id that the page before ended with',
  );
}
