// npm run bench -- [throughput] [messages] [cpu] [overload] [backlog] [archive] [--rounds N] [--database sqlite|mysql] [--only PATTERN]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { cpu } from './cpu.js';
import { messages } from './messages.js';
import { overload } from './overload.js';
import { archive, backlog } from './scale.js';
import { throughput } from './throughput.js';
import { World } from './world.js';

const MEASURES = { throughput, messages, cpu, overload, backlog, archive };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    database: { type: 'string', multiple: true, default: ['sqlite', 'mysql'] },
    only: { type: 'string', default: '' },
  },
});
const names = positionals.length > 0 ? positionals : Object.keys(MEASURES);
if (!names.every((name) => name in MEASURES))
  throw new Error(`the measures are ${Object.keys(MEASURES).join(', ')}`);

if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds must be a whole number above 0');
if (!values.database.every((kind) => ['sqlite', 'mysql'].includes(kind)))
  throw new Error('--database must be sqlite or mysql');

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
const world = await new World().start();
try {
  for (const name of names)
    await MEASURES[name](world, {
      rounds: Number(values.rounds),
      databases: values.database,
      only: values.only,
    });
} finally {
  world.stop();
}
