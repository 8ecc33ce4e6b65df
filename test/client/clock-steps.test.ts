import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, jest, test } from '@jest/globals';
import { Apps } from '../support/apps.ts';
import { afterTest } from '../support/cleanup.ts';

const HOUR_MS = 3_600_000;
const PAY = { provider: 'bank', operation: 'pay' };

/** A client behind a gateway that refuses each request some times. The wall clock steps at the first refusal. */
async function clientInOutage({ refusals, stepHours, patienceMs }) {
  const apps = await Apps.start();
  const realNow = Date.now;
  const tries = new Map();
  const now = jest.spyOn(Date, 'now');
  now.mockImplementation(() => realNow() + (tries.size > 0 ? stepHours * HOUR_MS : 0));
  afterTest(() => now.mockRestore());

  const gateway = createServer(async (request, response) => {
    const body = await text(request);
    tries.set(body, (tries.get(body) ?? 0) + 1);
    const answer =
      tries.get(body) > refusals
        ? await apps.post('crm', request.url.slice('/messages'.length), body)
        : { status: 503, text: 'Service Unavailable' };
    response.writeHead(answer.status).end(answer.text);
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => gateway.close().closeAllConnections());
  const url = `http://127.0.0.1:${gateway.address().port}`;
  return { apps, crm: apps.client('crm', { url, patienceMs, runsRepushes: false }) };
}

test('a step of the clock forward does not make the client give up a message or a record early', async () => {
  const { apps, crm } = await clientInOutage({ refusals: 2, stepHours: 3, patienceMs: 20_000 });
  crm.wrap(PAY, () => 'paid')();
  await crm.send({ topic: 'note', to: 'books', payload: {} });
  await crm.stop();

  expect(crm.errors).toEqual([]);
  expect(await apps.messages()).toHaveLength(2);
});

test('a step of the clock back does not keep the client trying past its patience', async () => {
  const { crm } = await clientInOutage({ refusals: 6, stepHours: -3, patienceMs: 200 });
  const pay = crm.wrap(PAY, (fen) => fen);
  // More than are sent at once, so that some wait in the queue through the step.
  for (let fen = 0; fen < 40; fen++) pay(fen);
  await crm.stop();

  expect(crm.errors.map(({ name }) => name)).toEqual(Array(40).fill('LostRecordError'));
});
