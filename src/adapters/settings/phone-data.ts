// Reads a `phone.dat`: a header of 8 bytes, records of text, and a sorted index of the first seven digits.
import { readFileSync } from 'node:fs';
import { isMobileNumber, provinceNamed, type ProvinceLookup } from '../../domain/routing/placement.js';
import { messageOf } from '../../lib/errors.js';
import { InputError } from '../../lib/reasons/errors.js';

const HEADER_BYTES = 8;
const ENTRY_BYTES = 9;

export function readPhoneData(path: string): ProvinceLookup {
  try {
    return lookupIn(readFileSync(path));
  } catch (error) {
    throw new InputError(`phoneData: ${path} cannot be used: ${messageOf(error)}`);
  }
}

function lookupIn(file: Buffer): ProvinceLookup {
  const indexAt =
    file.length > HEADER_BYTES && /^\d{4}$/.test(file.toString('latin1', 0, 4)) ? file.readInt32LE(4) : 0;
  const count = (file.length - indexAt) / ENTRY_BYTES;
  if (indexAt <= HEADER_BYTES || count < 1 || !Number.isInteger(count))
    throw new Error('it is not a phone.dat, or is cut off');
  const prefixAt = (entry: number): number => file.readInt32LE(indexAt + entry * ENTRY_BYTES);
  const recordAt = (entry: number): number => file.readInt32LE(indexAt + entry * ENTRY_BYTES + 4);

  // Half a million entries share a few hundred records.
  const provinces = new Map<number, string | undefined>();
  for (let entry = 0; entry < count; entry++) {
    const at = recordAt(entry);
    if (at < HEADER_BYTES || at >= indexAt || (entry > 0 && prefixAt(entry) < prefixAt(entry - 1)))
      throw new Error(`entry ${entry + 1} of its index is damaged`);
    if (!provinces.has(at))
      provinces.set(at, provinceNamed(file.toString('utf8', at, file.indexOf('|', at))));
  }

  return (number) => {
    if (!isMobileNumber(number)) return undefined;
    const prefix = Number(number.slice(0, 7));
    let [low, high] = [0, count - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (prefixAt(middle) < prefix) low = middle + 1;
      else high = middle;
    }
    return prefixAt(low) === prefix ? provinces.get(recordAt(low)) : undefined;
  };
}
