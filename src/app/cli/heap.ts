import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets each heap grow to four times what is alive, which with thousands of calls in flight is 400 MB of garbage. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
