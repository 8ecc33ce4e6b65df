import type { Command } from 'commander';
import type { z } from 'zod';
import type { Config } from '../config/schema.js';
import { identifier } from '../input/fields.js';
import { validate } from '../input/input-error.js';
import { accountSpellings, refuseSenselessFilter, statusTerms, type OrderFilter } from '../orders/filter.js';
import type { Store } from '../store/store.js';
import { timeBound } from '../time/zoned-time.js';
import { commaList } from './context.js';

export interface FilterOptions {
  platform?: string;
  supplier?: string;
  status?: string[];
  account?: string;
  parked?: boolean;
  since?: string;
  until?: string;
}

export function withFilterOptions(command: Command): Command {
  return command
    .option('--platform <name>', 'from this platform')
    .option('--supplier <name>', 'at this supplier')
    .option('--status <statuses>', 'statuses or legacy codes, separated by commas', commaList)
    .option('--account <account>', 'for this phone number or account')
    .option('--parked', 'waiting for a person')
    .option('--since <time>', 'arrived at or after: ISO 8601, YYYY-MM-DD[ HH:mm:ss] or epoch ms')
    .option('--until <time>', 'arrived at or before; a bare day includes the whole day');
}

export async function readFilter(options: FilterOptions, store: Store, config: Config): Promise<OrderFilter> {
  const read = <T>(name: keyof FilterOptions, schema: z.ZodType<T>): T | undefined =>
    validate(schema.optional(), options[name], `--${name}`);
  const filter: OrderFilter = {
    platform: read('platform', identifier),
    supplier: read('supplier', identifier),
    statuses: read('status', statusTerms),
    accounts: read('account', accountSpellings),
    isParked: options.parked,
    receivedFrom: read('since', timeBound(config.timezone, 'start')),
    receivedUntil: read('until', timeBound(config.timezone, 'end')),
  };
  await refuseSenselessFilter(filter, config, (named) => store.orderSearch.hasAny(named));
  return filter;
}
