import { z } from 'zod';
import { ownId, wholeNumber } from '../../../lib/input/fields.js';

export const limit = wholeNumber(1, 1000).default(100);

export const paging = {
  limit,
  before: ownId.optional().describe("budan's id of the last item of the page before"),
};

export const versions = z
  .record(z.string(), z.int('must be a whole number'))
  .optional()
  .describe(
    "By budan's id, the `version` that was seen. What a person has changed since, or budan beyond a routine retry, is refused",
  );
