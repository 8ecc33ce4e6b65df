// npm run bench -- --help
import { cpus } from 'node:os';
import { Argument, program } from 'commander';
import { countOption, databaseOption } from '../test/support/options.js';
import { careful } from './careful.js';
import { cpu } from './cpu.js';
import { drain } from './drain.js';
import { messages } from './messages.js';
import { overload } from './overload.js';
import { routing } from './routing.js';
import { archive, backlog } from './scale.js';
import { statement } from './statement.js';
import { throughput } from './throughput.js';
import { unfinished } from './unfinished.js';
import { distance, lateness, slow } from './waiting.js';
import { workbooks } from './workbooks.js';
import { World } from './world.js';

const MEASURES = {
  throughput,
  drain,
  routing,
  slow,
  careful,
  distance,
  lateness,
  messages,
  cpu,
  overload,
  backlog,
  archive,
  unfinished,
  statement,
  workbooks,
};

const options = program
  .addArgument(new Argument('[measures...]', 'by default, all').choices(Object.keys(MEASURES)))
  .addOption(countOption('--rounds <count>', 'of each measure', 5))
  .addOption(databaseOption())
  .option('--only <words...>', 'where there are peers: the systems with one of these in their name')
  .parse()
  .opts();
const names = program.args.length > 0 ? program.args : Object.keys(MEASURES);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
const world = await new World().start();
try {
  for (const name of names) await MEASURES[name](world, { ...options, databases: options.database });
} finally {
  world.stop();
}
