import { randomUUID } from 'node:crypto';

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}(?:-|$)/;

/** The trace id of a valid W3C `traceparent` header, or a new one. */
export function traceIdFrom(header: unknown): string {
  return (typeof header === 'string' ? TRACEPARENT.exec(header)?.[1] : undefined) ?? randomHex();
}

export function newTraceparent(traceId: string): string {
  return `00-${traceId}-${randomHex().slice(16)}-01`;
}

function randomHex(): string {
  return randomUUID().replaceAll('-', '');
}
