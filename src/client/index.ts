// `budan/client`: for apps that send, handle and record. It loads nothing of the service.
export { Budan, type ClientOptions, type Outgoing, type Sent } from './budan.js';
export type { MethodDecoration, MethodOptions } from './decorator.js';
export { BudanError, LostRecordError, NeedsPersonError, type ErrorListener } from './errors.js';
export type { CallOptions, RepushOutcome } from './call-options.js';
export type { Duration, RetryPolicy } from './retry-policy.js';
export { MemorySeenStore, type SeenStore } from './seen-store.js';
export type { Delivery, Handler } from './worker.js';
