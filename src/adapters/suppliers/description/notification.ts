import type { NotificationReading } from '../../../domain/orders/supplier.js';
import { readText, type InboundRequest } from '../../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../../lib/http/signatures.js';
import { InputError } from '../../../lib/reasons/errors.js';
import { firstMatch } from './answers.js';
import { asText, parseDocument, readFields, textAt } from './documents.js';
import { READINGS } from './readings.js';
import { headerNamed } from './request.js';
import { givesCards, type Description, type NotificationDescription } from './schema.js';
import { REQUEST_LINE, signingOf, signRuleOf } from './sign-rule.js';
import { fill, type FieldTemplate } from './template.js';
import { isOfMoment, isOfOrder, secretNamed } from './values.js';

type NotifyRequest = InboundRequest & { method: string };

export function readNotification(
  request: NotifyRequest,
  description: Description,
  notification: NotificationDescription,
): NotificationReading {
  const { requestId, reply, format, sign, answers } = notification;
  const { charset, secret = [''] } = description;
  const body = readText(request, charset);
  const fields = format === 'xml' ? xmlFields(body) : readFields(request, charset);
  const rule = signRuleOf(description, sign);
  if (rule) {
    const valueOf = (name: string): string => signedValue(name, fields, request, description, notification);
    const signing = signingOf(rule, { fields, body, bytes: request.body, valueOf }, charset);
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

/** A value of the order or of the moment is known only if the notification has a place for it, as our requests do. */
export function isUnknownInNotification(
  name: string,
  description: Description,
  { sign, path }: Pick<NotificationDescription, 'sign' | 'path'>,
): boolean {
  if (Object.hasOwn(ourFields(description), name)) return false;
  if (name === 'path') return path === undefined;
  if (isOfMoment(name))
    return carrierOf(name, { ...ourHeaders(description), ...ourFields(description) }) === undefined;
  // In a text of the notification's own, `{data.state}` is a path into it.
  const isOwnPath = name.startsWith('data.') && sign?.text !== undefined;
  return isOfOrder(name) && name !== 'requestId' && !isOwnPath;
}

/** Secrets come first, so that no field of the sender's can take their place. */
function signedValue(
  name: string,
  fields: Record<string, unknown>,
  request: NotifyRequest,
  description: Description,
  { requestId, path = '' }: NotificationDescription,
): string {
  const ours = ourFields(description);
  if (REQUEST_LINE.includes(name) && !Object.hasOwn(ours, name))
    return name === 'path' ? path : request.method;
  const field = name === 'requestId' ? requestId : (carrierOf(name, ours) ?? name.replace(/^field\./, ''));
  const shared = description.fields[name];
  return (
    secretNamed(description, name) ??
    textAt(fields, name) ??
    headerOf(request, headerNamed(name) ?? carrierOf(name, ourHeaders(description))) ??
    textAt(fields, field) ??
    (typeof shared === 'string' ? fill(shared, (inner) => secretNamed(description, inner) ?? '') : '')
  );
}

/** If our `{timestamp}` travels in `X-Time`, so does the vendor's. */
function carrierOf(name: string, templates: Record<string, FieldTemplate>): string | undefined {
  return Object.entries(templates).find(([, value]) => value === `{${name}}`)?.[0];
}

function ourFields({ fields, charge }: Description): Description['fields'] {
  return { ...fields, ...charge.fields };
}

function ourHeaders({ headers, charge }: Description): Description['headers'] {
  return { ...headers, ...charge.headers };
}

function headerOf({ headers }: InboundRequest, name: string | undefined): string | undefined {
  return name && headers[name.toLowerCase()]?.toString();
}
