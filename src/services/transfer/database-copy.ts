import { createHash } from 'node:crypto';
import type { StateFolder } from '../../adapters/store/guard/state-folder.js';
import { TABLE_NAMES, type TableName } from '../../adapters/store/maintenance/whole-tables.js';
import type { Store } from '../../adapters/store/store.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import type { JobContext } from '../../engine/job.js';
import { messageOf } from '../../lib/errors.js';
import { RefusedError } from '../../lib/reasons/errors.js';

/** Copied apart from the rest, since a pause is what keeps an unfinished copy from being worked on. */
const PAUSES: TableName = 'budan_pauses';
const TABLES = TABLE_NAMES.filter((table) => table !== PAUSES);

/** Resolves to the rows of each table. Afterwards the source is stopped and paused, since working on both would charge orders twice. */
export async function copyDatabase(
  source: Store,
  target: Store,
  witnesses: StateFolder,
  context: JobContext,
): Promise<Record<string, number>> {
  const { actor } = context;
  await refuseIfInUse(source, 'source');
  await refuseIfInUse(target, 'target');
  for (const table of TABLE_NAMES) {
    if ((await target.tables.count(table)) > 0)
      throw new RefusedError(`the target is not empty: it has rows in ${table}`);
  }

  // The copy will have no witness, so whatever those of the source show has to be settled first.
  const trouble = await source.troubleAtRest(witnesses);
  if (trouble) throw new RefusedError(`the source cannot be copied as it is: ${trouble.message}`);
  witnesses.checkWritable();
  await target.stops.stop('copied');

  const pauses = await source.destinations.pauses();
  await target.destinations.pause(EVERYTHING, {
    actor,
    note: 'this is an unfinished copy; do not resume it',
  });
  const giveUp = (error: unknown): never => {
    throw new Error(`${messageOf(error)}. The source is as it was; drop the target, and start again`);
  };
  const counts = await copyAndVerify(source, target, context).catch(giveUp);

  const { state, witness } = await source.stops.handOver().catch(giveUp);
  try {
    witnesses.write(witness);
    await target.stops.takeOver(state);
  } catch (error) {
    throw new Error(
      `${messageOf(error)}. The copy is whole, but both databases are stopped; run \`budan db recover\` on the one that you will serve`,
      { cause: error },
    );
  }
  await source.destinations.pause(EVERYTHING, {
    actor,
    note: 'this database was copied; recover and resume it only if the copy was never served',
  });
  for (const [destination, pause] of pauses) await target.destinations.pause(destination, pause);
  if (!pauses.has(EVERYTHING)) await target.destinations.resume([EVERYTHING]);
  return counts;
}

async function refuseIfInUse(store: Store, role: string): Promise<void> {
  const present = await store.processes.present();
  if (present.length > 0)
    throw new RefusedError(
      `the ${role} is in use by ${present.join(', ')}; stop that, or wait 15 seconds if it was killed`,
    );
}

async function copyAndVerify(
  source: Store,
  target: Store,
  { signal, onProgress }: JobContext,
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (const table of TABLES) counts[table] = await source.tables.count(table);
  const total = 3 * Object.values(counts).reduce((sum, count) => sum + count, 0);
  let done = 0;
  const each = async (
    store: Store,
    table: TableName,
    use: (rows: Record<string, unknown>[]) => unknown,
  ): Promise<void> => {
    for await (const rows of store.tables.pages(table)) {
      if (signal?.aborted) throw new Error('it was interrupted');
      await use(rows);
      onProgress?.((done += rows.length), total);
    }
  };
  const digestOf = async (store: Store, table: TableName): Promise<string> => {
    const digest = createHash('sha256');
    await each(store, table, (rows) => digest.update(JSON.stringify(rows)));
    return digest.digest('hex');
  };

  for (const table of TABLES) await each(source, table, (rows) => target.tables.add(table, rows));
  // The source is read again, which also shows if something wrote to it meanwhile.
  for (const table of TABLES) {
    if ((await digestOf(target, table)) !== (await digestOf(source, table)))
      throw new Error(`${table} differs between the source and the copy`);
  }
  await refuseIfInUse(source, 'source');
  return counts;
}
