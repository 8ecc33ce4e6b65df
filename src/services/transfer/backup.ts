import { existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Store } from '../../adapters/store/store.js';
import { EVERYTHING } from '../../engine/destinations/destinations.js';
import { RefusedError } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';

/** The copy is stopped and paused, since whoever restores it must first find out what happened after it was taken. */
export async function backUp(store: Store, path: string, actor: string): Promise<void> {
  if (existsSync(path)) throw new RefusedError(`${path} already exists, and was left as it is`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(`${path}.unfinished-`);
  const draft = join(folder, 'budan.db');
  try {
    await writeFile(draft, '', { mode: 0o600 });
    await store.tables.copyInto(draft);
    const copy = await Store.open(`sqlite:${draft}`, systemClock);
    try {
      await copy.destinations.pause(EVERYTHING, {
        actor,
        note: 'this is a backup; see the runbook before you resume',
      });
      await copy.stops.stop('backup');
      for (const name of await copy.processes.present()) await copy.processes.withdraw(name);
    } finally {
      await copy.close();
    }
    // Only a whole copy ever has the name.
    await link(draft, path);
  } finally {
    await rm(folder, { recursive: true });
  }
}
