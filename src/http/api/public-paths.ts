import { z } from 'zod';
import {
  confirmBody,
  extendBody,
  failBody,
  pullBody,
  recordBody,
  sendBody,
} from '../../messages/requests.js';
import { orderBody } from '../../platforms/http.js';
import type { Described } from './endpoint.js';

const text = z.string();
const order = z.object({
  orderId: text,
  outOrderId: text,
  state: z.enum(['processing', 'succeeded', 'failed']),
});
const sent = z.object({ id: text, recipients: z.array(text) });
const lease = z.object({ leaseExpiresAt: z.int(), leaseMs: z.int() });
const delivery = lease.extend({
  id: text,
  from: text,
  to: text,
  topic: text,
  payload: z.unknown(),
  receipt: text,
  attempt: z.int(),
  resends: z.int().optional().describe('How often a person has resent it after it was confirmed'),
});

const STORING = {
  200: 'Stored before',
  202: 'Stored',
  409: 'The id is taken by other content',
  422: 'Refused',
  503: 'Send it again',
};
const WITH_RECEIPT = { 200: 'Done', 409: "The receipt is stale, or another app's" };

/** Those that budan defines. Pinduoduo, JD, juhe and jisuapi call it in their own protocols. */
export const PUBLIC_PATHS: Described[] = [
  { method: 'GET', path: '/healthz', summary: 'Whether the process lives' },
  {
    method: 'GET',
    path: '/readyz',
    summary: 'Whether the database answers',
    answers: { 200: 'It does', 503: 'It does not' },
  },
  {
    method: 'POST',
    path: '/platforms/{name}/orders',
    summary: 'Place an order',
    input: orderBody,
    output: order,
    answers: STORING,
  },
  {
    method: 'GET',
    path: '/platforms/{name}/orders/{outOrderId}',
    summary: 'Ask for an order',
    output: order,
  },
  {
    method: 'POST',
    path: '/suppliers/{name}/notify',
    summary: 'Say that a request has ended, so that it is queried now',
    input: z.object({ requestId: text }),
    answers: { 200: 'Taken', 503: 'Send it again' },
  },
  {
    method: 'POST',
    path: '/messages',
    summary: 'Send a message',
    input: sendBody,
    output: sent,
    answers: STORING,
  },
  {
    method: 'POST',
    path: '/messages/record',
    summary: 'Record a call',
    input: recordBody,
    output: sent,
    answers: STORING,
  },
  {
    method: 'POST',
    path: '/messages/pull',
    summary: 'Pull messages',
    input: pullBody,
    output: z.object({ messages: z.array(delivery) }),
  },
  {
    method: 'POST',
    path: '/messages/confirm',
    summary: 'Finish a message',
    input: confirmBody,
    answers: WITH_RECEIPT,
  },
  {
    method: 'POST',
    path: '/messages/fail',
    summary: 'Fail a message',
    input: failBody,
    answers: WITH_RECEIPT,
  },
  {
    method: 'POST',
    path: '/messages/extend',
    summary: 'Extend a lease',
    input: extendBody,
    output: lease,
    answers: WITH_RECEIPT,
  },
];
