import { setFlagsFromString } from 'node:v8';

const GROWTH_PERCENT = 30;
/** Leaves it to V8. */
const USUAL_GROWTH = 0;

let users = 0;

/**
 * V8 lets the heap grow to four times what is in use before it collects, and a long file's spent pages fill all of that.
 * It collects sooner only during `work`, so that orders do not pay for it at other times.
 */
export async function withSmallHeap<Result>(work: () => Promise<Result>): Promise<Result> {
  if (users++ === 0) setHeapGrowth(GROWTH_PERCENT);
  try {
    return await work();
  } finally {
    if (--users === 0) setHeapGrowth(USUAL_GROWTH);
  }
}

function setHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
