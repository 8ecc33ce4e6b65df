import { hash } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { errorCode } from '../../../lib/errors.js';
import type { FoundWitness, Witness } from './vouching.js';

const NAME = /^(\w+)\.(\w+)\.(\d+)\.(\w+)\.(\d+)\.(\d+)\.\d+$/;
/** A process that is at work renames its file at each commit, so it may be gone between the listing and the reading. */
const LISTINGS = 10;
const RENAME_WITHIN_MS = 1000;

/** Where the witnesses of one database location are kept. The simulation has one in memory. */
export interface WitnessFolder {
  read(): FoundWitness[];
  /** Those that were written for other locations. */
  readElsewhere(): Witness[];
  /** Throws if the witness could not be brought up to date. */
  write(witness: Witness): void;
  remove(ids: string[]): void;
}

/**
 * One file for each witness, with its figures in its name. A rename is atomic, so nobody reads half a count, and a
 * backup that is unpacked over the folder cannot overwrite a later one. The content tells a copy from the original.
 */
export class StateFolder implements WitnessFolder {
  private readonly location: string;
  private written: { id: string; path: string } | undefined;

  constructor(
    private readonly path: string,
    location: string,
  ) {
    this.location = hash('sha256', location).slice(0, 16);
  }

  read(): FoundWitness[] {
    for (let listings = 1; ; listings++) {
      const found = this.list('here').map(({ path, witness }) => ({ witness, isOriginal: isOriginal(path) }));
      if (listings === LISTINGS || found.every(({ isOriginal }) => isOriginal !== undefined))
        return found.map(({ witness, isOriginal = false }) => ({ ...witness, isOriginal }));
    }
  }

  readElsewhere(): Witness[] {
    return this.list('elsewhere').map(({ witness }) => witness);
  }

  write({ databaseId, recoveredAt, id, epoch, commits }: Witness): void {
    const name = [this.location, databaseId, recoveredAt, id, epoch, commits, Date.now()].join('.');
    const path = join(this.path, name);
    if (this.written?.id !== id || !renamed(this.written.path, path)) this.create(path);
    this.written = { id, path };
  }

  remove(ids: string[]): void {
    for (const { path, witness } of this.list('here'))
      if (ids.includes(witness.id)) rmSync(path, { force: true });
  }

  checkWritable(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    accessSync(this.path, constants.W_OK);
  }

  private list(where: 'here' | 'elsewhere'): { path: string; witness: Witness }[] {
    return namesIn(this.path).flatMap((name) => {
      const [, location, databaseId = '', recoveredAt, id, epoch, commits] = NAME.exec(name) ?? [];
      if (id === undefined || (location === this.location) !== (where === 'here')) return [];
      const figures = { recoveredAt: Number(recoveredAt), epoch: Number(epoch), commits: Number(commits) };
      return { path: join(this.path, name), witness: { databaseId, id, ...figures } };
    });
  }

  /** Flushed, so that a power cut leaves it there. Renames are not: a count that lags accuses nobody wrongly. */
  private create(path: string): void {
    this.checkWritable();
    try {
      withFile(path, 'w', (file) => {
        writeSync(file, identityOf(file, hasBirthTimes(this.path)));
        fsyncSync(file);
      });
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // Witnesses that cannot be read vouch for nothing, just as if they were missing.
    return [];
  }
}

/** False if somebody has removed the file. */
function renamed(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/** Undefined if the file is gone. */
function isOriginal(path: string): boolean | undefined {
  try {
    return withFile(path, 'r', (file) => {
      const written = readFileSync(file, 'utf8');
      if (written.includes('born')) return written === identityOf(file, true);
      // An inode is soon used again, so the file must also be unchanged since the time that ends its name.
      const changedAfterMs = fstatSync(file).ctimeMs - Number(extname(path).slice(1));
      return written === identityOf(file, false) && changedAfterMs < RENAME_WITHIN_MS;
    });
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? undefined : false;
  }
}

function identityOf(file: number, withBirthTime: boolean): string {
  const { ino, birthtimeNs } = fstatSync(file, { bigint: true });
  return `inode ${String(ino)}${withBirthTime ? `, born ${String(birthtimeNs)}` : ''}\n`;
}

/** Before Linux 4.11, as in containers on CentOS 7, Node gives the time of the last change instead, which each rename moves. */
function hasBirthTimes(folder: string): boolean {
  return [folder, dirname(folder), '/']
    .map((path) => statSync(path, { bigint: true }))
    .some(({ birthtimeNs, ctimeNs }) => birthtimeNs !== ctimeNs);
}

function withFile<T>(path: string, flags: 'r' | 'w', use: (file: number) => T): T {
  // It holds no secret, and the service must be able to read what a command wrote as root.
  const file = openSync(path, flags, 0o644);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
