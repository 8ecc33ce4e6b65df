import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

export const TOKEN = 'bench-token';
export const APP_TOKEN = 'bench-app-token';
export const CONNECTIONS = 64;
const CHARGED = JSON.stringify({ status: 'charged', supplierOrderId: 'S2026030100001', costFen: 4950 });
const HEADERS = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };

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

/** The shop that orders, and a supplier and a callback URL that answer at once. */
export class World {
  charges = 0;
  /** Acknowledged or about to be, and not yet called back. */
  awaited = new Set();
  #serial = 0;
  #onAllDone;
  #server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    let body = '';
    request
      .on('data', (chunk) => (body += chunk))
      .on('end', () => response.end(this.#answer(request.url, body)));
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Each connection sends its next order when the last is acknowledged. Ends with the last callback. */
  async order(url, count) {
    const pool = new Pool(url, { connections: CONNECTIONS });
    const ackMs = [];
    const [startedAt, chargesBefore] = [performance.now(), this.charges];
    let left = count;
    const connection = async () => {
      while (left-- > 0) {
        const order = this.newOrder();
        const sentAt = performance.now();
        while ((await this.send(pool, order)) === 503);
        ackMs.push(performance.now() - sentAt);
      }
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, connection));
    await this.untilAllDone(120_000);
    const perSecond = (count * 1000) / (performance.now() - startedAt);
    await pool.close();
    if (this.awaited.size > 0 || this.charges - chargesBefore !== count) {
      throw new Error(
        `${count} orders led to ${this.charges - chargesBefore} charges, and ${this.awaited.size} have no callback`,
      );
    }
    return { perSecond, ackMs };
  }

  newOrder() {
    const order = someOrder(this.#serial++);
    this.awaited.add(order.outOrderId);
    return order;
  }

  async send(pool, order) {
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: '/platforms/shop/orders',
      headers: HEADERS,
      body: JSON.stringify(order),
    });
    await body.dump();
    if (![200, 202, 503].includes(statusCode)) throw new Error(`an order was answered ${statusCode}`);
    return statusCode;
  }

  async untilAllDone(withinMs) {
    if (this.awaited.size === 0) return;
    await Promise.race([
      new Promise((resolve) => (this.#onAllDone = resolve)),
      sleep(withinMs, undefined, { ref: false }),
    ]);
  }

  #answer(path, body) {
    if (path === '/charges') {
      this.charges++;
      return CHARGED;
    }
    if (path.startsWith('/charges')) return CHARGED;
    const { data, payload } = JSON.parse(body);
    this.awaited.delete((data ?? payload).outOrderId);
    if (this.awaited.size === 0) this.#onAllDone?.();
    return '';
  }
}
