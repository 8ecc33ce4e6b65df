import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connections, serve } from './raw-http.js';

export const TOKEN = 'bench-token';
export const APP_TOKEN = 'bench-app-token';
export const CONNECTIONS = 64;
const CHARGED = JSON.stringify({ status: 'charged', supplierOrderId: 'S2026030100001', costFen: 4950 });
const HEADERS = `authorization: Bearer ${TOKEN}\r\ncontent-type: application/json\r\n`;
const AT_ONCE = (answer) => answer();

/** A supplier or a platform that takes this long. */
export const after = (delayMs) => (answer) => setTimeout(answer, delayMs);

/** Numbers begin with the day and accounts are all over, as real ones are. That is the hard case for an index. */
export function someOrder(serial) {
  return {
    outOrderId: `260301-${randomInt(1e9)}${serial}`,
    product: 'vip',
    account: `13${randomInt(1e8, 1e9)}`,
  };
}

export function budanSettings(worldUrl, deadPort) {
  return {
    platforms: {
      shop: {
        type: 'http',
        token: TOKEN,
        callbackUrl: `${worldUrl}/callback`,
        signingSecret: 'whsec_YmVuY2gtc2VjcmV0',
      },
    },
    suppliers: {
      quick: { type: 'http', baseUrl: worldUrl, token: TOKEN },
      dead: { type: 'http', baseUrl: `http://127.0.0.1:${deadPort}`, token: TOKEN },
    },
    apps: {
      pulling: { token: APP_TOKEN },
      pushed: { token: 'unused', webhookUrl: `${worldUrl}/webhook`, signingSecret: 'whsec_YmVuY2gtc2VjcmV0' },
    },
    products: { vip: { priceYuan: 15, suppliers: ['quick'] }, stuck: { suppliers: ['dead'] } },
  };
}

/** The shop that orders, with a supplier and a callback URL. */
export class World {
  charges = 0;
  /** Acknowledged or about to be, and not yet called back. */
  awaited = new Set();
  /** These decide when a call is answered. Given a status, `answer` fails the call with it. */
  supplier = AT_ONCE;
  platform = AT_ONCE;
  #serial = 0;
  #onAllDone;
  #server;

  async start() {
    this.#server = await serve((path, body, answer) => this.#handle(path, body, answer));
    this.url = this.#server.url;
    return this;
  }

  stop() {
    this.#server.close();
  }

  /** Runs `work` with another supplier or platform. */
  async having(behaviours, work) {
    Object.assign(this, behaviours);
    try {
      return await work();
    } finally {
      this.supplier = this.platform = AT_ONCE;
    }
  }

  /** Ends with the last callback. */
  async order(url, count) {
    const chargesBefore = this.charges;
    const { startedAt, ackMs } = await this.place(url, count);
    await this.untilAllDone(120_000);
    const perSecond = (count * 1000) / (performance.now() - startedAt);
    if (this.awaited.size > 0 || this.charges - chargesBefore !== count) {
      throw new Error(
        `${count} orders led to ${this.charges - chargesBefore} charges, and ${this.awaited.size} have no callback`,
      );
    }
    return { perSecond, ackMs };
  }

  /** Each connection sends its next order when the last is acknowledged. */
  async place(url, count) {
    const connections = await Connections.open(url, CONNECTIONS);
    const [startedAt, ackMs] = [performance.now(), []];
    let left = count;
    const connection = async () => {
      while (left-- > 0) {
        const order = this.newOrder();
        const sentAt = performance.now();
        while ((await this.send(connections, order)) === 503);
        ackMs.push(performance.now() - sentAt);
      }
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, connection));
    connections.close();
    return { startedAt, ackMs };
  }

  /** Orders leave on a fixed schedule whatever the answers do, and each is timed from when it was due to leave. */
  async offer(url, perSecond, durationMs) {
    const connections = await Connections.open(url, 1024);
    const total = Math.floor((perSecond * durationMs) / 1000);
    const [answerMs, putOff] = [[], []];
    const send = async (dueAt) => {
      const order = this.newOrder();
      if ((await this.send(connections, order)) === 503) putOff.push(order.outOrderId);
      answerMs.push(performance.now() - dueAt);
    };

    const startedAt = performance.now();
    const dueAt = (index) => startedAt + (index * 1000) / perSecond;
    for (let sent = 0; sent < total; await sleep(1)) {
      for (const now = performance.now(); sent < total && dueAt(sent) <= now; sent++) void send(dueAt(sent));
    }
    const finished = total - this.awaited.size;
    while (answerMs.length < total) await sleep(10);
    connections.close();
    for (const outOrderId of putOff) this.awaited.delete(outOrderId);
    return { total, finished, putOff: putOff.length, answerMs };
  }

  newOrder() {
    const order = someOrder(this.#serial++);
    this.awaited.add(order.outOrderId);
    return order;
  }

  async send(connections, order) {
    const status = await connections.request('POST /platforms/shop/orders', HEADERS, JSON.stringify(order));
    if (![200, 202, 503].includes(status)) throw new Error(`an order was answered ${status}`);
    return status;
  }

  async untilAllDone(withinMs) {
    if (this.awaited.size === 0) return;
    await Promise.race([
      new Promise((resolve) => (this.#onAllDone = resolve)),
      sleep(withinMs, undefined, { ref: false }),
    ]);
  }

  #handle(path, body, answer) {
    if (path.startsWith('/charges')) {
      if (path === '/charges') this.charges++;
      this.supplier((status) => answer(CHARGED, status));
      return;
    }
    this.platform((status) => {
      answer('', status);
      if (status) return;
      this.awaited.delete(/"outOrderId":"(.*?)"/.exec(body)[1]);
      if (this.awaited.size === 0) this.#onAllDone?.();
    });
  }
}
