import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { secretsOf } from '#src/app/config/secrets.js';
import { JD_SECRET } from '#src/sandbox/jd.js';
import { cannedServer } from '../support/canned-server.ts';
import { offlineConfig } from '../support/configs.ts';
import { eventually } from '../support/waiting.ts';
import { jdOrder, orderNumber, World } from '../support/world.ts';

const URL = 'http://127.0.0.1:1';
const both = (name) => [`${name}-new`, `${name}-old`];
const KEYS = both('key').map(btoa);
const signingSecret = KEYS.map((key) => `whsec_${key}`);

function post(url, token, body) {
  return fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
}

test('each token of a list is taken, as the same caller, and a webhook is signed with each secret', async () => {
  const receiver = await cannedServer('ok');
  const world = await World.start({
    admin: { token: both('admin'), operators: { ann: { token: both('ann') } } },
    platforms: { shop: { token: both('shop'), signingSecret, callbackUrl: receiver.url } },
    apps: { erp: { token: both('erp'), signingSecret, webhookUrl: receiver.url } },
  });
  const statuses = [];
  for (const age of ['new', 'old', 'older']) {
    const responses = [
      await post(`${world.url}/platforms/shop/orders`, `shop-${age}`, orderNumber(1)),
      await post(`${world.url}/messages`, `erp-${age}`, { id: 'm1', topic: 'a', to: '@self', payload: 1 }),
      await world.postJob('{}', { token: `admin-${age}` }),
      await world.postJob('{}', { token: `ann-${age}` }),
    ];
    statuses.push(responses.map(({ status }) => status));
  }
  expect(statuses).toEqual([
    [202, 202, 200, 403],
    [200, 200, 200, 403],
    [401, 401, 401, 401],
  ]);

  await eventually(() => expect(receiver.requests).toHaveLength(2));
  for (const { body, headers } of receiver.requests) {
    for (const secret of signingSecret)
      expect(new Webhook(secret).verify(body, headers)).toEqual(JSON.parse(body));
  }
});

test.each(['jd', 'jd2'])(
  '%s may sign with any secret of the list, and budan signs with the first',
  async (name) => {
    const world = await World.start({ platforms: { [name]: { secret: ['jd-new', JD_SECRET] } } });
    const jd = world.platforms[name];
    await jd.post(world.url, jd.submission(jdOrder(1)));
    const { outOrderId } = jdOrder(1);
    await eventually(async () =>
      expect((await world.order(outOrderId)).story).toContain('callback unavailable'),
    );
    await world.restart({ platforms: { [name]: { secret: [JD_SECRET, 'jd-new'] } } });
    await world.until(outOrderId, { status: 'CHARGED_NOTIFIED' });
  },
);

test('every secret of a list is masked', () => {
  const config = offlineConfig({
    admin: { token: both('admin'), operators: { ann: { token: both('ann') } } },
    xxlJob: { adminUrl: URL, accessToken: both('xxl') },
    apps: { erp: { token: both('erp') } },
    platforms: {
      shop: { token: both('shop'), signingSecret },
      jd: { type: 'jd-game-card', customerId: '1', secret: both('jd'), callbackUrl: URL },
      jd2: { type: 'jd-general-trade', vendorId: '1', secret: both('jd2'), callbackUrl: URL },
    },
  });
  const secrets = ['admin', 'ann', 'xxl', 'erp', 'shop', 'jd', 'jd2'].flatMap(both);
  expect(secretsOf(config)).toEqual(expect.arrayContaining([...secrets, ...KEYS]));
});

test.each([
  [
    { admin: { token: ['a', 'b'] }, apps: { erp: { token: ['c', 'b'] } } },
    'apps.erp and admin have the same token',
  ],
  [
    { admin: { token: ['a', 'b'] }, platforms: { shop: { token: ['c', 'b'] } } },
    'admin has the token of a platform',
  ],
  [{ admin: { token: ['a', 'token-b'] } }, 'admin has the token of a platform or a supplier'],
  [{ admin: { token: [] } }, 'admin.token must not be an empty list'],
  [{ admin: { token: ['a', ''] } }, 'admin.token.1 must not be empty'],
  [{ xxlJob: { adminUrl: URL, accessToken: ['own', 'default_token'] } }, 'must be one of your own'],
  [{ xxlJob: { accessToken: 'own' } }, 'xxlJob.adminUrl is required'],
])('%j is refused', (settings, message) => expect(() => offlineConfig(settings)).toThrow(message));
