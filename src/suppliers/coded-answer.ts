// What the phone-credit vendors have in common: a JSON answer with an error code, or 0 and a result.
import { z } from 'zod';
import { namedSection, section } from '../config/settings.js';
import { numberAsText, oneOf } from '../input/fields.js';
import { parseJsonOrUndefined } from '../input/json.js';
import { unexplained, type NoResponse, type Response } from '../wire/outbound.js';
import type { ChargeRequest, SupplierAnswer } from './supplier.js';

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

export interface Envelope {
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

export type CodeReader = (code: string) => SupplierAnswer;

export function codeReader(
  call: 'charge' | 'query',
  builtIn: CodeTable,
  own: z.output<typeof errorCodes>,
): CodeReader {
  const listed = Object.entries(builtIn).flatMap(([reading, codes]) =>
    codes.map((code) => [String(code), reading as Reading] as const),
  );
  const readings = new Map<string, Reading>([...listed, ...own[call]]);
  return (code) => {
    const reading = readings.get(code);
    return reading ? READINGS[reading] : { status: 'unknown', isWorking: call === 'query' || undefined };
  };
}

export function readEnvelope(response: Response, envelope: z.ZodType<Envelope>): Envelope | undefined {
  return response.httpStatus === 200
    ? envelope.safeParse(parseJsonOrUndefined(response.text)).data
    : undefined;
}

export function readCodedAnswer(
  response: Response | NoResponse,
  envelope: z.ZodType<Envelope>,
  readCode: CodeReader,
  readResult: (result: ResultFields) => SupplierAnswer | undefined,
): SupplierAnswer {
  if (response.status !== 'answered') return response;
  const answer = readEnvelope(response, envelope);
  if (!answer) return unexplained(response);
  if (answer.code === '0') return readResult(answer.result) ?? unexplained(response);
  return { ...readCode(answer.code), message: `${answer.code} ${answer.message}` };
}

export function faceValueYuan({ faceValueFen = 0 }: ChargeRequest): string {
  return String(faceValueFen / 100);
}
