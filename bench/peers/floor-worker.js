import { batchRunner } from '../../dist/src/pool/assignment.js';
import { JSON_HEADERS, send } from '../../dist/src/wire/outbound.js';

export const runBatch = batchRunner(({ url, body, leaseEndsAt }) =>
  send(
    { method: 'POST', url, headers: JSON_HEADERS, body: JSON.stringify(body) },
    { deadlineAt: leaseEndsAt },
  ),
);
