// Reads a vendor's answers by a description's rules. Whatever no rule matches is unknown.
import type { SupplierAnswer } from '../../../domain/orders/supplier.js';
import { balanceInFen, roundToFen, wholeFen } from '../../../lib/input/amounts.js';
import { unexplained, type Response } from '../../http-client/outbound.js';
import { parseDocument, textAt, type Format } from './documents.js';
import { READINGS } from './readings.js';
import type { AnswerRule, BalanceDescription, Conditions, OrderCallDescription } from './schema.js';

export const HTTP_STATUS = 'http.status';
const HTTP_BODY = 'http.body';

export type FieldAt = (path: string) => string | undefined;

export function firstMatch(rules: AnswerRule[], fieldAt: FieldAt): AnswerRule | undefined {
  return rules.find(({ when }) => holds(when, fieldAt));
}

export function readAnswer(
  response: Response,
  call: OrderCallDescription,
  { format, requestId, isQuery }: { format: Format; requestId: string; isQuery: boolean },
): SupplierAnswer {
  const fieldAt = fieldsOf(response, format);
  const rules = call.answers.filter(({ when }) => coversStatus(when, response));
  const rule = firstMatch(rules, fieldAt);
  if (!rule) {
    const isInItsForm = rules.some(({ when }) =>
      Object.keys(when).some((path) => !path.startsWith('http.') && fieldAt(path) !== undefined),
    );
    return { ...unexplained(response), isWorking: (isQuery && isInItsForm) || undefined };
  }
  const named = call.requestId && fieldAt(call.requestId);
  if (named && named !== requestId)
    return { status: 'unknown', message: `the answer is about another request: ${response.text}` };

  const found = (paths: string[] = []): string[] => paths.flatMap((path) => fieldAt(path) || []);
  const reading: SupplierAnswer = READINGS[rule.is];
  const isPlain = rule.is === 'charged' || rule.is === 'pending';
  return {
    ...reading,
    retryAfterMs: response.retryAfterMs ?? reading.retryAfterMs,
    message: rule.message ?? (isPlain ? undefined : found(call.message).join(' ') || response.text),
    supplierOrderId: found(call.supplierOrderId)[0],
    costFen: roundToFen(found(call.costYuan)[0]) ?? wholeFen(found(call.costFen)[0]),
  };
}

export function readBalance(
  response: Response,
  call: BalanceDescription,
  format: Format,
): number | undefined {
  const { when = {}, balanceYuan, balanceFen } = call;
  const fieldAt = fieldsOf(response, format);
  if (!coversStatus(when, response) || !holds(when, fieldAt)) return undefined;
  const [amount] = (balanceYuan ?? balanceFen ?? []).flatMap((path) => fieldAt(path) ?? []);
  return balanceInFen(amount, balanceYuan ? roundToFen : wholeFen);
}

function fieldsOf({ httpStatus, text }: Response, format: Format): FieldAt {
  const document = parseDocument(text, format);
  return (path) => {
    if (path === HTTP_STATUS) return String(httpStatus);
    return path === HTTP_BODY ? text.trim() : textAt(document, path);
  };
}

/** A rule that names no status is about the vendor's ordinary answers, not about a gateway's error page. */
function coversStatus(when: Conditions, { httpStatus }: Response): boolean {
  return HTTP_STATUS in when || (httpStatus >= 200 && httpStatus < 300);
}

function holds(when: Conditions, fieldAt: FieldAt): boolean {
  return Object.entries(when).every(([path, condition]) => {
    const value = fieldAt(path);
    if (value === undefined) return false;
    return Array.isArray(condition)
      ? condition.includes(value)
      : condition.contains.some((part) => value.includes(part));
  });
}
