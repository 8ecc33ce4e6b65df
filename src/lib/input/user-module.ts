import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../errors.js';
import { InputError } from '../reasons/errors.js';

/** The default export of a file that the configuration names. */
export async function importUserModule(path: string, directory: string): Promise<unknown> {
  try {
    return ((await import(pathToFileURL(resolve(directory, path)).href)) as { default?: unknown }).default;
  } catch (error) {
    throw new InputError(`${path} could not be loaded: ${messageOf(error).replace(/ imported from .*/, '')}`);
  }
}
