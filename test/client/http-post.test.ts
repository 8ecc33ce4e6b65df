import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { httpPost } from '#src/client/http-post.js';
import { cannedServer } from '../support/canned-server.ts';
import { afterTest } from '../support/cleanup.ts';

async function serverThat(answer) {
  const server = createServer((_, response) => answer(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('a long text in Chinese goes and comes back whole, with its length stated', async () => {
  const text = '话费'.repeat(100_000);
  const { url, requests } = await cannedServer(({ body }) => body);
  expect(await httpPost(url, {}, text, 5000)).toEqual({ status: 200, text });
  expect(requests[0].headers['content-length']).toBe('600000');
});

test('a redirect is not followed, so the token goes nowhere else', async () => {
  const { url, requests } = await cannedServer('', 307, { location: '/elsewhere' });
  expect(await httpPost(url, {}, '{}', 5000)).toMatchObject({ status: 307 });
  expect(requests).toHaveLength(1);
});

test.each([
  ['never begins', () => undefined, 'timed out'],
  ['stalls halfway', (response) => response.write('{'), 'timed out'],
  ['is cut off', (response) => response.write('{', () => response.destroy()), 'aborted'],
])('an answer that %s is an error', async (_, answer, message) => {
  await expect(httpPost(await serverThat(answer), {}, '{}', 300)).rejects.toThrow(message);
});
