// Reads a vendor's answers by a description's rules. Whatever no rule matches is unknown.
import type { SupplierAnswer } from '../../../domain/orders/supplier.js';
import { balanceInFen, roundToFen, wholeFen } from '../../../lib/input/amounts.js';
import { unexplained, type Response } from '../../http-client/outbound.js';
import { cardsAt, readCards } from './cards.js';
import { parseDocument, textAt, valueAt, type Format } from './documents.js';
import { READINGS } from './readings.js';
import type {
  AnswerRule,
  BalanceDescription,
  Condition,
  Conditions,
  OrderCallDescription,
} from './schema.js';

export const HTTP_STATUS = 'http.status';
const HTTP_BODY = 'http.body';
const OTHER_REQUEST = 'the answer is about another request';
const ERROR_CODE = /^-?\d{1,6}$/;

export type FieldAt = (path: string) => string | undefined;

export function firstMatch(rules: AnswerRule[], fieldAt: FieldAt): AnswerRule | undefined {
  return rules.find(({ when }) => holds(when, fieldAt));
}

export function readAnswer(
  response: Response,
  call: OrderCallDescription,
  { format, requestId, isQuery }: { format: Format; requestId: string; isQuery: boolean },
): SupplierAnswer {
  const document = parseDocument(response.text, format);
  const fieldAt = fieldsOf(response, document);
  const rules = call.answers.filter(({ when }) => coversStatus(when, response));
  const rule = firstMatch(rules, fieldAt);
  if (!rule) {
    const paths = pathsIn(rules).filter((path) => fieldAt(path) !== undefined);
    const { message, ...unknown } = unexplained(response);
    return {
      ...{ ...unknown, isWorking: (isQuery && paths.length > 0) || undefined },
      message: rules.length > 0 ? `no rule matched ${message}` : message,
      summary: ['no rule matched', ...errorCodesAt(paths, fieldAt)].join(' '),
    };
  }
  const named = call.requestId && fieldAt(call.requestId);
  if (named && named !== requestId)
    return { status: 'unknown', summary: OTHER_REQUEST, message: `${OTHER_REQUEST}: ${response.text}` };

  const found = (paths: string[] = []): string[] => paths.flatMap((path) => fieldAt(path) || []);
  const reading: SupplierAnswer = READINGS[rule.is];
  const isPlain = rule.is === 'charged' || rule.is === 'pending';
  return {
    ...reading,
    retryAfterMs: response.retryAfterMs ?? reading.retryAfterMs,
    message: rule.message ?? (isPlain ? undefined : found(call.message).join(' ') || response.text),
    summary: rule.message ?? (isPlain ? undefined : errorCodesAt(pathsIn([rule]), fieldAt).join(' ')),
    supplierOrderId: found(call.supplierOrderId)[0],
    costFen: roundToFen(found(call.costYuan)[0]) ?? wholeFen(found(call.costFen)[0]),
    ...(rule.is === 'charged' &&
      call.cards &&
      readCards(cardsAt(valueAt(document, call.cards.list), call.cards))),
  };
}

/** Throws unless the answer gives it. */
export function readBalance(response: Response, call: BalanceDescription, format: Format): number {
  const { when = {}, balanceYuan, balanceFen } = call;
  const fieldAt = fieldsOf(response, parseDocument(response.text, format));
  const { message } = unexplained(response);
  if (!coversStatus(when, response) || !holds(when, fieldAt)) throw new Error(message);
  const paths = balanceYuan ?? balanceFen ?? [];
  const [amount] = paths.flatMap((path) => fieldAt(path) ?? []);
  const fen = balanceInFen(amount, balanceYuan ? roundToFen : wholeFen);
  if (fen === undefined) throw new Error(`there is no amount at ${paths.join(' or ')} in ${message}`);
  return fen;
}

/** The fields of the body that the rules look at. */
export function pathsIn(rules: Pick<AnswerRule, 'when'>[]): string[] {
  return [...new Set(rules.flatMap(({ when }) => Object.keys(when)))].filter(
    (path) => !path.startsWith('http.'),
  );
}

export function errorCodesAt(paths: string[], fieldAt: FieldAt): string[] {
  return paths
    .filter((path) => ERROR_CODE.test(fieldAt(path) ?? ''))
    .map((path) => `${path}=${fieldAt(path)}`);
}

export function fieldsOf({ httpStatus, text }: Response, document: unknown): FieldAt {
  return (path) => {
    if (path === HTTP_STATUS) return String(httpStatus);
    return path === HTTP_BODY ? text.trim() : textAt(document, path);
  };
}

/** A rule that names no status is about the vendor's ordinary answers, not about a gateway's error page. */
export function coversStatus(when: Conditions, { httpStatus }: Response): boolean {
  const statuses = when[HTTP_STATUS];
  if (!statuses) return httpStatus >= 200 && httpStatus < 300;
  return meets(String(httpStatus), statuses);
}

export function holds(when: Conditions, fieldAt: FieldAt): boolean {
  return Object.entries(when).every(([path, condition]) => meets(fieldAt(path), condition));
}

export function meets(value: string | undefined, condition: Condition): boolean {
  if (value === undefined) return false;
  return Array.isArray(condition)
    ? condition.includes(value)
    : condition.contains.some((part) => value.includes(part));
}
