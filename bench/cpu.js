import { readdirSync, readFileSync } from 'node:fs';
import { printTable, rounded } from './figures.js';
import { SYSTEMS, systemsNamed } from './systems.js';
import { ORDERS } from './throughput.js';

const MICROSECONDS_PER_TICK = 10_000;
const NOTEWORTHY_US = 20;

/** Where the processor's time goes, from Linux's own count for each process and thread. */
export async function cpu(world, { only }) {
  const rows = [];
  for (const name of systemsNamed(only ?? ['budan', 'BullMQ'])) {
    const system = await SYSTEMS[name](world);
    try {
      await world.order(system.url, ORDERS);
      const before = usage();
      const { perSecond } = await world.order(system.url, ORDERS);
      const parts = [...usage()].map(([part, us]) => [part, (us - (before.get(part) ?? 0)) / ORDERS]);
      const total = parts.reduce((sum, [, us]) => sum + us, 0);
      const listed = parts
        .filter(([, us]) => us > NOTEWORTHY_US)
        .map(([part, us]) => `${part.replace(/#.*/, '')} ${rounded(us)}`);
      rows.push([name, rounded(perSecond), rounded(total), listed.join(', ')]);
    } finally {
      await system.remove();
    }
  }
  printTable(
    'Processor time for one order, in µs; threads in the order in which they started',
    ['System', 'Orders/s', 'In all', 'Largest parts'],
    rows,
  );
}

function usage() {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ').filter(Boolean);
  const parts = children.flatMap((pid) => {
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    if (!/budan\.js/.test(command))
      return [[`${/worker|intake|redis|maria|mysql/.exec(command)}#${pid}`, `/proc/${pid}`]];
    return readdirSync(`/proc/${pid}/task`).map((id) => [
      `${id === pid ? 'main thread' : 'thread'}#${id}`,
      `/proc/${pid}/task/${id}`,
    ]);
  });
  return new Map(
    [['load and mocks', '/proc/self'], ...parts].map(([name, folder]) => [name, usedUs(folder)]),
  );
}

function usedUs(folder) {
  const fields = readFileSync(`${folder}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MICROSECONDS_PER_TICK;
}
