import { send } from '../../dist/src/adapters/http-client/outbound.js';
import { batchRunner } from '../../dist/src/engine/pool/batches.js';
import { JSON_HEADERS } from '../../dist/src/lib/http/inbound.js';

export const runBatch = batchRunner(({ url, body }) =>
  send(
    { method: 'POST', url, headers: JSON_HEADERS, body: JSON.stringify(body) },
    { deadlineAt: Date.now() + 10_000 },
  ),
);
