import { isDeepStrictEqual } from 'node:util';
import { readListAnswer } from '../../adapters/suppliers/list-answer.js';
import type { ListAnswer, ListedRequest, ListQuery, Supplier } from '../../domain/orders/supplier.js';
import { spanOfDays } from '../../lib/time/zoned-time.js';
import { answering, FAULTS, NONSENSE, type Behaviour } from './faulty-vendor.js';
import type { SampleAnswer } from './samples.js';
import type { Trial } from './trial.js';

const DAY = '2026-03-01';
const FIRST_PAGE: ListQuery = { day: DAY, ...spanOfDays(DAY, DAY, 'Asia/Shanghai'), page: 1, offset: 0 };

export interface ListSample {
  answer: SampleAnswer;
  /** Only the fields that are given here are compared. */
  rows: Partial<ListedRequest>[];
}

/** A failure that is read as an empty page would end the list, and make a statement of a part of the day. */
export async function checkList(trial: Trial, supplier: Supplier, sample?: ListSample): Promise<void> {
  const read = async (behaviour: Behaviour): Promise<ListAnswer> => {
    trial.vendor.play(behaviour);
    return readListAnswer(await trial.call(async (call) => supplier.list?.(FIRST_PAGE, call)));
  };
  if (supplier.list) {
    await read(answering({ status: 500, body: '' })).catch(() => undefined);
    trial.assertReachedVendor();
  }

  for (const [name, behaviour] of Object.entries({ ...FAULTS, ...NONSENSE }))
    await trial.check(`${name} to a list is a failure`, async () =>
      'problem' in (await read(behaviour)) ? undefined : 'it was read as a page',
    );
  if (sample)
    await trial.check('the sample list has its rows', async () => {
      const answer = await read(answering(sample.answer));
      const isRight =
        'rows' in answer &&
        answer.rows.length === sample.rows.length &&
        answer.rows.every((row, index) => isDeepStrictEqual(row, { ...row, ...sample.rows[index] }));
      return isRight ? undefined : `it was read as ${JSON.stringify(answer)}`;
    });
}
