import type { Stop } from '../database-state.js';

export const TROUBLE_KINDS = ['behind', 'backup', 'copied', 'unfit', 'unwritable', 'unvouched'] as const;

/** What is wrong with a database, and what to do about it. */
export interface DatabaseTrouble {
  kind: (typeof TROUBLE_KINDS)[number];
  message: string;
  /** The server's or the system's own words, which `message` includes. */
  cause: string | null;
}

const STOPS: Record<Stop['cause'], string> = {
  behind: 'the database has gone back in time: it is a restored copy, or a replica that lagged',
  backup: 'the database is a backup, and does not know what happened after it was taken',
  copied:
    'the database was copied to another, which may have charged its orders since. Set `database` to that copy, unless it was never served',
};

export function stopped({ cause: kind }: Stop): DatabaseTrouble {
  const message = `${STOPS[kind]}. No order is taken, sent or failed until you run \`budan db recover\`; try it with --dry-run first, which tells you what to import before that`;
  return { kind, message, cause: null };
}

export function unfit(cause: string): DatabaseTrouble {
  return { kind: 'unfit', message: `${cause}. No order is taken or sent until that is mended`, cause };
}

export function unwritable(cause: string): DatabaseTrouble {
  return { kind: 'unwritable', message: `nothing can be written to the database: ${cause}`, cause };
}

export function unvouched(processes: string[]): DatabaseTrouble {
  const cause = [...new Set(processes)].join(', ');
  const message =
    `nothing shows that the database is not a restored copy, since the witness of ${cause} is missing, or the database's address has changed. ` +
    'New orders go on, and the unfinished ones from before are in doubt. ' +
    'If it is a copy, import the orders that it lacks now: `budan db recover --dry-run` tells you which. ' +
    'Otherwise start that node with its stateFolder. Failing that, run `budan db recover` and resolve them';
  return { kind: 'unvouched', message, cause };
}
