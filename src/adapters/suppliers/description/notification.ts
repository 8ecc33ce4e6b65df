import type { NotificationReading } from '../../../domain/orders/supplier.js';
import { InputError } from '../../../lib/errors.js';
import { readText, type InboundRequest } from '../../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../../lib/http/signatures.js';
import { firstMatch } from './answers.js';
import { asText, parseDocument, readFields, textAt } from './documents.js';
import { READINGS } from './readings.js';
import { headerNamed } from './request.js';
import { givesCards, type Description, type NotificationDescription } from './schema.js';
import { signingOf, signRuleOf } from './sign-rule.js';
import { fill } from './template.js';
import { secretNamed } from './values.js';

export function readNotification(
  request: InboundRequest,
  description: Description,
  { requestId, reply, format, sign, answers }: NotificationDescription,
): NotificationReading {
  const { charset, secret = [''] } = description;
  const body = readText(request, charset);
  const fields = format === 'xml' ? xmlFields(body) : readFields(request, charset);
  const rule = signRuleOf(description, sign);
  if (rule) {
    const valueOf = (name: string): string => signedValue(name, fields, request, description);
    const signing = signingOf(rule, { fields, body, valueOf }, charset);
    const given = rule.field ? asText(fields[rule.field]) : headerOf(request, rule.header);
    if (!isSignedBy(given, signing, secret))
      return { status: 'refused', signedText: givesCards(description) ? undefined : signedTextOf(signing) };
  }
  const claimed = firstMatch(answers, (path) => textAt(fields, path));
  return {
    status: 'authentic',
    requestId: textAt(fields, requestId) ?? '',
    claim: claimed && READINGS[claimed.is].status,
    reply,
  };
}

function xmlFields(body: string): Record<string, unknown> {
  const document = parseDocument(body, 'xml');
  if (typeof document !== 'object' || document === null)
    throw new InputError('the body is not XML with fields');
  return document as Record<string, unknown>;
}

/** Secrets come first, so that no field of the sender's can take their place. */
function signedValue(
  name: string,
  fields: Record<string, unknown>,
  request: InboundRequest,
  description: Description,
): string {
  const shared = description.fields[name];
  return (
    secretNamed(description, name) ??
    textAt(fields, name) ??
    headerOf(request, headerNamed(name) ?? headerThatCarries(name, description)) ??
    (typeof shared === 'string' ? fill(shared, (inner) => secretNamed(description, inner) ?? '') : '')
  );
}

/** If our `{timestamp}` travels in `X-Time`, so does the vendor's. */
function headerThatCarries(name: string, { headers, charge }: Description): string | undefined {
  return Object.entries({ ...headers, ...charge.headers }).find(([, value]) => value === `{${name}}`)?.[0];
}

function headerOf({ headers }: InboundRequest, name: string | undefined): string | undefined {
  return name && headers[name.toLowerCase()]?.toString();
}
