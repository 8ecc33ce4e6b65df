import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import { orderQuery, type OrderQuery } from '../../services/orders/queries.js';
import { collect, readOptions } from './options.js';

export function withFilterOptions(command: Command): Command {
  return command
    .option('--platform <name>', 'from this platform')
    .option('--supplier <name>', 'at this supplier')
    .option('--product <name>', 'for this product')
    .option('--numbers <text>', 'with these order numbers, parted by lines, commas or spaces')
    .option('--status <statuses>', 'statuses or legacy codes, separated by commas', collect)
    .option('--account <account>', 'for this phone number or account')
    .option('--parked', 'waiting for a person')
    .option('--reversed', 'whose charge the supplier took back')
    .option('--reason <text>', 'parked for exactly this reason, as `status` lists it')
    .option('--since <time>', 'arrived at or after: ISO 8601, YYYY-MM-DD[ HH:mm:ss] or epoch ms')
    .option('--until <time>', 'arrived at or before; a bare day includes the whole day');
}

export function readQuery(numbers: string[], options: object, { timezone }: Config): OrderQuery {
  return {
    ...readOptions(orderQuery(timezone), options),
    outOrderId: numbers.length > 0 ? numbers : undefined,
  };
}
