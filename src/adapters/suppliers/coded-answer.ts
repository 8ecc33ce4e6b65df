// What the phone-credit vendors have in common: a JSON answer with an error code, or 0 and a result.
import { z } from 'zod';
import type { ChargeRequest, SupplierAnswer } from '../../domain/orders/supplier.js';
import { numberAsText, oneOf } from '../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import { namedSection, section } from '../../lib/input/setting-fields.js';
import { unexplained, type NoResponse, type Response } from '../http-client/outbound.js';

const SLOW_DOWN_MS = 1000;

const READINGS = {
  final: { status: 'declined', reason: 'final' },
  'try-another': { status: 'declined', reason: 'try-another' },
  unavailable: { status: 'declined', reason: 'unavailable' },
  pending: { status: 'pending' },
  'not-found': { status: 'not-found' },
  'slow-down': { status: 'unknown', retryAfterMs: SLOW_DOWN_MS },
  'rate-limited': { status: 'not-sent', retryAfterMs: SLOW_DOWN_MS },
  unknown: { status: 'unknown' },
} satisfies Record<string, SupplierAnswer>;

type Reading = keyof typeof READINGS;
export type CodeTable = Partial<Record<Reading, number[]>>;
export type ResultFields = Record<string, string | undefined>;

export interface CodedAnswer {
  code: string;
  message: string;
  result: ResultFields;
}

const errorCode = z.string().regex(/^-?[1-9]\d*$/, 'must be named by an error code other than 0');

/** The user's own readings. A query's error says nothing of the request, so it can never be a decline. */
export const errorCodes = section(
  z.strictObject({
    charge: namedSection(
      errorCode,
      oneOf('final', 'try-another', 'unavailable', 'pending', 'rate-limited', 'slow-down', 'unknown'),
    ),
    query: namedSection(errorCode, oneOf('not-found', 'pending', 'slow-down', 'unknown')),
  }),
);

/** Vendors quote their numbers at one time and not at another. */
export const code = z.preprocess(numberAsText, z.string());
export const resultFields = z.record(z.string(), code.optional().catch(undefined)).catch({});

export function parseCodedAnswer(
  response: Response,
  envelope: z.ZodType<CodedAnswer>,
): CodedAnswer | undefined {
  return response.httpStatus === 200
    ? envelope.safeParse(parseJsonOrUndefined(response.text)).data
    : undefined;
}

/** Makes the readers of one vendor's answers to a charge and to a query. `own` are the user's readings. */
export function answerReaders(
  vendor: {
    envelope: z.ZodType<CodedAnswer>;
    codes: Record<'charge' | 'query', CodeTable>;
    readResult: (result: ResultFields) => SupplierAnswer | undefined;
  },
  own: z.output<typeof errorCodes>,
): Record<'charge' | 'query', (response: Response | NoResponse) => SupplierAnswer> {
  const readerOf = (call: 'charge' | 'query') => {
    const listed = Object.entries(vendor.codes[call]).flatMap(([reading, codes]) =>
      codes.map((code) => [String(code), reading as Reading] as const),
    );
    const readings = new Map<string, Reading>([...listed, ...own[call]]);
    const unlisted: SupplierAnswer = { status: 'unknown', isWorking: call === 'query' || undefined };
    return (response: Response | NoResponse): SupplierAnswer => {
      if (response.status !== 'answered') return response;
      const answer = parseCodedAnswer(response, vendor.envelope);
      if (!answer) return unexplained(response);
      if (answer.code === '0') return vendor.readResult(answer.result) ?? unexplained(response);
      const reading = readings.get(answer.code);
      return { ...(reading ? READINGS[reading] : unlisted), message: `${answer.code} ${answer.message}` };
    };
  };
  return { charge: readerOf('charge'), query: readerOf('query') };
}

export function faceValueYuan({ faceValueFen = 0 }: ChargeRequest): string {
  return String(faceValueFen / 100);
}
