// V8 lets a heap grow to four times what is alive before it collects. Collecting sooner saves memory, and costs time.
import { setFlagsFromString } from 'node:v8';

const GROWTH_PERCENT = { usual: 100, small: 30 };

let holds = 0;

export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT[holds > 0 ? 'small' : 'usual']}`);
}

/** For work that keeps much alive, such as a long file or a thousand open calls. Call what it returns once, at the end. */
export function holdSmallHeap(): () => void {
  holds++;
  limitHeapGrowth();
  return () => {
    holds--;
    limitHeapGrowth();
  };
}

export function withSmallHeap<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().finally(holdSmallHeap());
}
