import { randomInt } from 'node:crypto';

/** A number from 0 up to 1. Injected, so that a seeded run can be replayed. */
export type Random = () => number;

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANDOM_RANGE = 2 ** 47;

export const secureRandom: Random = () => randomInt(RANDOM_RANGE) / RANDOM_RANGE;

export const ID_LENGTH = 25;

/** Capital letters and digits: the time, then 82 random bits. Safe even after a backup is restored. */
export function newId(now: number, random: Random): string {
  return idFloor(now) + randomCharacters(8, random) + randomCharacters(8, random);
}

/** Sorts before every id of this millisecond, and after every earlier one. */
export function idFloor(time: number): string {
  return base36(time, 9);
}

export function timeOfId(id: string): number {
  return parseInt(id.slice(0, 9), 36);
}

export function randomCharacters(length: number, random: Random): string {
  return base36(random() * 36 ** length, length);
}

function base36(value: number, length: number): string {
  let digits = '';
  for (let rest = Math.floor(value); digits.length < length; rest = Math.floor(rest / 36))
    digits = DIGITS.charAt(rest % 36) + digits;
  return digits;
}
