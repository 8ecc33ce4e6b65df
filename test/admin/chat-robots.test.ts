import { createHmac } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { deliver } from '#src/adapters/alerts/alert-delivery.js';
import { alertSettings } from '#src/adapters/alerts/alert-settings.js';
import { CHAT_ROBOTS, formatOfUrl } from '#src/adapters/alerts/chat-robots.js';
import { mustWait } from '#src/domain/alerts/alert-state.js';
import { Redactor } from '#src/lib/logging/redaction.js';
import { api, parkOrders, QUICK_TO_PARK } from '../support/admin.ts';
import { describeInBrowser, openPage } from '../support/browser.ts';
import { cannedServer } from '../support/canned-server.ts';
import { eventually, times } from '../support/waiting.ts';
import { ADMIN_TOKEN, merged, World } from '../support/world.ts';

const EAGER = merged(QUICK_TO_PARK, { jobs: { 'send-alerts': { every: '30ms' } } });
const TOKEN = '0f1e2d3c4b5a69788796';

const alertOf = (text, key = 'parked orders') => ({
  key,
  kind: 'parked',
  state: 'firing',
  count: 1,
  cause: { code: 'verbatim', text },
});
const textIn = ({ body }) => JSON.parse(body).text?.content ?? JSON.parse(body).content.text;

async function robot(format, answer, more = {}) {
  const { url, requests } = await cannedServer(answer);
  const settings = alertSettings.parse({ webhookUrl: `${url}/send?key=${TOKEN}`, format, ...more });
  const post = (alerts, last?, now = 0) =>
    deliver(alerts, { settings, redactor: new Redactor([]) }, last, now);
  return { requests, post };
}

test.each([
  ['https://oapi.dingtalk.com/robot/send?access_token=T', 'dingtalk'],
  ['https://QYAPI.weixin.qq.com/cgi-bin/webhook/send?key=K', 'wecom'],
  ['https://open.feishu.cn/open-apis/bot/v2/hook/T', 'feishu'],
  ['https://oapi.dingtalk.com.example.com/?to=open.feishu.cn', 'json'],
])('the format of %s is %s', (webhookUrl, format) => {
  expect(formatOfUrl(webhookUrl)).toBe(format);
  expect(alertSettings.parse({ webhookUrl }).format).toBe(format);
});

test('each robot is signed for in its own way', () => {
  const post = { url: 'http://127.0.0.1/send?access_token=T', text: 'hi', now: 1_704_081_600_000 };
  expect(CHAT_ROBOTS.dingtalk.request({ ...post, secret: 'SECtestkey' })).toEqual({
    url: `${post.url}&timestamp=1704081600000&sign=ZmebGpkFKZpqtMVuaSQm1BunfFnUoFYmEIyoTzid5XI%3D`,
    body: { msgtype: 'text', text: { content: 'hi' } },
  });
  expect(CHAT_ROBOTS.feishu.request({ ...post, secret: 'testkey' }).body).toEqual({
    timestamp: '1704081600',
    sign: 'kexEeEbJr3GCV/qZz4pFJo3JwqNpXSxsqSI/TPpUu/k=',
    msg_type: 'text',
    content: { text: 'hi' },
  });
});

test.each([
  ['wecom', /takes no signature/],
  ['json', /must be base64/],
])('a signing secret that %s cannot use is refused', (format, message) => {
  expect(() =>
    alertSettings.parse({ webhookUrl: 'http://127.0.0.1/', format, signingSecret: 'a-b' }),
  ).toThrow(message);
});

test.each([
  ['wecom', { errcode: 0 }, 0],
  ['wecom', { errcode: 93000 }, 1],
  ['dingtalk', '<html>sign in</html>', 1],
  ['dingtalk', {}, 1],
  ['feishu', { code: 0 }, 0],
  ['feishu', { StatusCode: 0 }, 0],
  ['feishu', { code: 19024, StatusCode: 0 }, 1],
  ['json', { code: 200 }, 0],
  ['json', { errcode: 310000 }, 1],
  ['json', { code: 19002 }, 1],
])('%s answering %j leaves %i unsent', async (format, answer, count) => {
  const { post } = await robot(format, answer);
  expect((await post([alertOf('x')])).unsent).toHaveLength(count);
});

test.each([
  ['wecom', (request) => textIn(request), 2048],
  ['dingtalk', ({ body }) => body, 20_000],
  ['feishu', ({ body }) => body, 20_000],
])('a burst reaches %s whole, in messages that fit and mention nobody', async (format, limited, maxBytes) => {
  const { post, requests } = await robot(format, { errcode: 0, code: 0 }, { keyword: '补单' });
  let unsent = [
    alertOf('😀余额'.repeat(9000)),
    alertOf('"\u0001'.repeat(20_000)),
    ...times(200, (index) => alertOf(`<at user_id="all">所有人</at> <@boss> #${index}`)),
  ];
  for (let posts = 0; unsent.length > 0 && posts < 20; posts++) ({ unsent } = await post(unsent));

  for (const request of requests) expect(Buffer.byteLength(limited(request))).toBeLessThanOrEqual(maxBytes);
  const lines = requests.flatMap((request) => textIn(request).split('\n'));
  expect(lines).toHaveLength(202);
  expect(lines[0]).toMatch(/^补单 \[budan\] [😀余额]+…$/u);
  expect(lines.join()).not.toContain('<');
});

test.each([
  [{ errcode: 0 }, [5, 5, 5, 5, 5, 5]],
  [{ errcode: 310000 }, [5, 10, 20, 40, 60, 60]],
  [{ errcode: 130101 }, [600, 600, 600, 600, 600, 600]],
])('after %j DingTalk is left alone for %j seconds', async (answer, waits) => {
  const { post } = await robot('dingtalk', answer);
  let delivery;
  for (const seconds of waits) {
    ({ delivery } = await post([alertOf('x')], delivery));
    expect([mustWait(delivery, seconds * 1000 - 1), mustWait(delivery, seconds * 1000)]).toEqual([
      true,
      false,
    ]);
  }
});

test('an alert whose text is refused arrives without it', async () => {
  const { post, requests } = await robot('dingtalk', ({ body }) => ({
    errcode: body.includes('http') ? 430101 : 0,
  }));
  const first = await post([alertOf('top up at http://127.0.0.1/pay')]);
  expect((await post(first.unsent, first.delivery)).unsent).toEqual([]);
  expect(textIn(requests[1])).toBe('[budan] parked orders. See `budan status`.');
});

test('a robot’s error is logged and shown without its token, and the alert arrives once the secret is mended', async () => {
  const { url, requests } = await cannedServer((request) => {
    const query = new URL(request.url, url).searchParams;
    const sign = createHmac('sha256', 'SECright')
      .update(`${query.get('timestamp')}\nSECright`)
      .digest('base64');
    return query.get('sign') === sign
      ? { errcode: 0 }
      : { errcode: 310000, errmsg: `sign not match for ${TOKEN}` };
  });
  const world = await World.start({
    ...EAGER,
    alerts: {
      webhookUrl: `${url}/send?access_token=${TOKEN}`,
      format: 'dingtalk',
      signingSecret: 'SECwrong',
    },
  });
  await parkOrders(world, [1], 'platform');
  const failure = async () => (await api(world, 'status')).body.alertFailure;
  await eventually(async () => expect((await failure()).message).toContain('sign not match for [secret]'));
  expect((await world.cli('status')).stdout).toMatch(/Alerts are not arriving.*310000/);
  expect(world.logLines.join()).toContain('310000');
  expect(world.logLines.join()).not.toContain(TOKEN);

  await world.restart({ alerts: { signingSecret: 'SECright' } });
  await eventually(async () => expect(await failure()).toBeNull(), 40_000);
  expect(textIn(requests.at(-1))).toMatch(/^\[budan] Parked orders: 1/);
  const sentAt = requests.map((request) => Number(new URL(request.url, url).searchParams.get('timestamp')));
  expect(sentAt[1] - sentAt[0]).toBeGreaterThan(4000);
});

describeInBrowser('the console', () => {
  test('says that alerts are not arriving, and why', async () => {
    const { url } = await cannedServer({ errcode: 93000, errmsg: 'invalid webhook url' });
    const world = await World.start({ ...EAGER, alerts: { webhookUrl: url, format: 'wecom' } });
    await parkOrders(world, [1], 'platform');
    const page = await openPage(`${world.service.adminUrl}/#token=${ADMIN_TOKEN}`);
    expect(await page.getByRole('alert').innerText()).toMatch(
      /^Alerts are not arriving: .*invalid webhook url/,
    );
  });
});
