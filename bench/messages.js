import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { median, percentile, printTable, rounded, spread } from './figures.js';
import { startBudan } from './systems.js';
import { ORDERS as MESSAGES } from './throughput.js';
import { APP_TOKEN, CONNECTIONS, someOrder } from './world.js';

const PULLERS = 4;
const PULL = { max: 32, wait: '100ms' };
const WAKE_PROBES = 200;

/** From the first send until the last webhook arrives or the last confirmation is answered, and how long a waiting pull takes to get a message. */
export async function messages(world, { rounds, databases }) {
  const results = databases.map((kind) => ({ kind, pushed: [], pulled: [], wakeMs: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { kind, pushed, pulled, wakeMs } of results) {
      const system = await startBudan(world, kind);
      const app = new App(system.url, world);
      try {
        await Promise.all([app.push(), app.pull()]);
        pushed.push(await app.push());
        pulled.push(await app.pull());
        for (let probe = 0; probe < WAKE_PROBES; probe++) wakeMs.push(await app.wake());
      } finally {
        await app.pool.close();
        await system.remove();
      }
    }
  }
  printTable(
    `${MESSAGES} messages sent on ${CONNECTIONS} connections, and pulled on ${PULLERS}, median (lowest–highest) of ${rounds} rounds`,
    ['Database', 'Pushed/s', 'Pulled and confirmed/s', 'Send to idle pull, ms', 'Its p99, ms'],
    results.map(({ kind, pushed, pulled, wakeMs }) => [
      kind,
      spread(pushed),
      spread(pulled),
      rounded(median(wakeMs)),
      rounded(percentile(wakeMs, 0.99)),
    ]),
  );
}

class App {
  #serial = 0;
  #world;

  constructor(url, world) {
    this.pool = new Pool(url);
    this.#world = world;
  }

  push() {
    return this.#perSecond(async () => {
      await this.#sendAll('pushed', (id) => this.#world.awaited.add(id));
      await this.#world.untilAllDone(120_000);
      if (this.#world.awaited.size > 0) throw new Error('some messages were never pushed');
    });
  }

  async pull() {
    const confirmed = new Set();
    const endsAt = Date.now() + 120_000;
    const puller = async () => {
      while (confirmed.size < MESSAGES) {
        if (Date.now() > endsAt) throw new Error('some messages were never pulled');
        for (const { id } of await this.#pullAndConfirm(PULL)) confirmed.add(id);
      }
    };
    const pullers = Array.from({ length: PULLERS }, puller);
    const perSecond = await this.#perSecond(() =>
      Promise.all([this.#sendAll('pulling'), Promise.race(pullers)]),
    );
    await Promise.all(pullers);
    return perSecond;
  }

  async wake() {
    const pulling = this.#post('/messages/pull', { wait: '10s' });
    await sleep(5);
    const sentAt = performance.now();
    const sending = this.#send('pulling');
    const [{ receipt }] = (await pulling).messages;
    const tookMs = performance.now() - sentAt;
    await Promise.all([sending, this.#post('/messages/confirm', { receipt })]);
    return tookMs;
  }

  async #perSecond(work) {
    const startedAt = performance.now();
    await work();
    return (MESSAGES * 1000) / (performance.now() - startedAt);
  }

  async #pullAndConfirm(pull) {
    const { messages } = await this.#post('/messages/pull', pull);
    await Promise.all(messages.map(({ receipt }) => this.#post('/messages/confirm', { receipt })));
    return messages;
  }

  #sendAll(to, onId) {
    let left = MESSAGES;
    const connection = async () => {
      while (left-- > 0) await this.#send(to, onId);
    };
    return Promise.all(Array.from({ length: CONNECTIONS }, connection));
  }

  #send(to, onId) {
    const payload = someOrder(this.#serial++);
    onId?.(payload.outOrderId);
    return this.#post('/messages', { id: payload.outOrderId, topic: 'order.paid', to, payload });
  }

  async #post(path, request) {
    const headers = { authorization: `Bearer ${APP_TOKEN}` };
    const { statusCode, body } = await this.pool.request({
      method: 'POST',
      path,
      headers,
      body: JSON.stringify(request),
    });
    if (statusCode >= 300) throw new Error(`${path} was answered ${statusCode}: ${await body.text()}`);
    return body.json();
  }
}
