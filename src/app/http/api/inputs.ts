import { z } from 'zod';
import { wholeNumber } from '../../../lib/input/fields.js';

export const limit = wholeNumber(1, 1000).default(100);

export const paging = {
  limit,
  before: z
    .string('must be an id')
    .regex(/^[\dA-Z]{25}$/, 'must be an id')
    .optional()
    .describe("budan's id of the last item of the page before"),
};

export const versions = z
  .record(z.string(), z.int('must be a whole number'))
  .optional()
  .describe(
    "By budan's id, the `version` that was seen. What a person has changed since, or budan beyond a routine retry, is refused",
  );
