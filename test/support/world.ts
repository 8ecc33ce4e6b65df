import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { stringify } from 'yaml';
import { Store } from '#src/adapters/store/store.js';
import { loadConfig } from '#src/app/config/load.js';
import { Service } from '#src/app/wiring/service.js';
import { historyViewOf } from '#src/domain/views/fields.js';
import { systemClock } from '#src/lib/time/clock.js';
import { Sandbox } from '#src/sandbox/sandbox.js';
import { orderViewOf } from '#src/services/orders/view.js';
import { afterTest, temporaryFolder } from './cleanup.ts';
import { launchBudan, runBudan } from './processes.ts';
import { eventually } from './waiting.ts';

export const ADMIN_TOKEN = 'test-admin-token';
export const JOB_OFF = { jobs: { 'retry-failed-orders': 'off' } };

/** Douyin is left out unless a test asks for it, since budan calls it for a token as soon as it starts. */
export const WITH_DOUYIN = { platforms: { dy: {} } };

const QUICK = { delay: '20ms', multiplier: 1 };
const BASE = {
  listen: '127.0.0.1:0',
  admin: { listen: '127.0.0.1:0', token: ADMIN_TOKEN },
  jobs: { 'retry-failed-orders': { every: '20ms' } },
  retry: { recharge: QUICK, check: QUICK, callback: QUICK },
  circuitBreaker: { failures: 1_000_000, pause: '100ms' },
  products: {
    vip: { priceYuan: 15, suppliers: ['own'] },
    either: { faceValueYuan: 50, suppliers: ['juhe', 'jisu'] },
    phone: { faceValueYuan: 50, priceYuan: 49.8, suppliers: ['juhe'] },
  },
};

/** Later values win; `undefined` removes a setting. */
export function merged(base, change) {
  const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isMap(base) || !isMap(change)) return change;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(change).map(([key, value]) => [key, merged(base[key], value)])),
  };
}

/** A lease, with the longest time-outs that it allows. */
export function shortLease(leaseMs: number) {
  const { platforms, suppliers } = new Sandbox();
  delete platforms.dy;
  const timeouts = (parties) =>
    Object.fromEntries(Object.keys(parties).map((name) => [name, { timeout: `${leaseMs / 2}ms` }]));
  return { lease: `${leaseMs}ms`, platforms: timeouts(platforms), suppliers: timeouts(suppliers) };
}

export function orderNumber(index: number, product = 'vip') {
  return { outOrderId: `N${index}`, product, account: String(13_800_000_000 + index) };
}

/** JD's order numbers are 64-bit integers. */
export function jdOrder(index: number, product = 'vip') {
  return { ...orderNumber(index, product), outOrderId: String(9_007_199_254_740_992n + BigInt(index)) };
}

/** A sandbox, a configuration that points at it, and budan in this process or in others. */
export class World {
  folder = temporaryFolder();
  configFile = join(this.folder, 'budan.yaml');
  sandbox = new Sandbox();
  ledger = this.sandbox.ledger;
  platforms = this.sandbox.platforms;
  suppliers = this.sandbox.suppliers;
  logLines: string[] = [];
  settings;
  service;
  url = '';
  #store;

  static async create(settings = {}) {
    const world = new World();
    await world.sandbox.start();
    afterTest(() => world.sandbox.stop());
    world.settings = {
      ...BASE,
      ...world.sandbox.settings,
      database: `sqlite:${join(world.folder, 'budan.db')}`,
    };
    if (!settings.platforms?.dy) delete world.settings.platforms.dy;
    return world.configure(settings);
  }

  static async start(settings = {}) {
    return (await World.create(settings)).serve();
  }

  configure(settings) {
    this.settings = merged(this.settings, settings);
    writeFileSync(this.configFile, stringify(this.settings, { aliasDuplicateObjects: false }));
    return this;
  }

  write(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
    return `./${name}`;
  }

  async serve() {
    const service = await Service.start(loadConfig(this.configFile), {
      write: (line) => this.logLines.push(line),
    });
    afterTest(async () => {
      // A call that the test left hanging would hold up the stop.
      await this.sandbox.stop();
      if (this.service === service) await service.stop();
    });
    this.service = service;
    this.url = service.url;
    return this;
  }

  async stop() {
    await this.service.stop();
    this.service = undefined;
    // The database may be replaced before it is next read.
    this.#store = undefined;
  }

  async restart(settings = {}) {
    await this.stop();
    return this.configure(settings).serve();
  }

  async serveInProcessOfItsOwn(options?) {
    const node = launchBudan(['serve', '--config', this.configFile], options);
    this.url = await eventually(() => {
      const line = node.output.stdout.split('\n').find((text) => text.includes('"listening"'));
      if (!line) throw new Error(`not listening: ${node.output.stderr}`);
      return JSON.parse(line).url;
    });
    return { ...node, url: this.url };
  }

  get logs() {
    return this.logLines.map((line) => JSON.parse(line));
  }

  cli(...args: string[]) {
    return runBudan([...args, '--config', this.configFile]);
  }

  async cliJson(...args: string[]) {
    const { code, stdout, stderr } = await this.cli(...args, '--json');
    if (code !== 0) throw new Error(`exit ${code}: ${stdout} ${stderr}`);
    return JSON.parse(stdout);
  }

  async place(order, platform = this.platforms.shop) {
    expect(await platform.place(this.url, order)).toBe('accepted');
  }

  postJob(body: string, { token = ADMIN_TOKEN, path = 'retry-failed-orders/run' } = {}) {
    const headers = { authorization: `Bearer ${token}` };
    return fetch(`${this.service.adminUrl}/api/jobs/${path}`, { method: 'POST', headers, body });
  }

  async runJob(parameters = {}) {
    return (await this.postJob(JSON.stringify(parameters))).json();
  }

  async store() {
    this.#store ??= Store.open(this.settings.database, systemClock).then((store) => {
      afterTest(() => store.close());
      return store;
    });
    return this.#store;
  }

  async orders(filter = {}) {
    const found = await (await this.store()).orderSearch.list(filter, 10_000);
    return found.map((stored) => orderViewOf(stored, Date.now()));
  }

  async order(outOrderId: string) {
    const [view] = await this.orders({ outOrderIds: [outOrderId] });
    const history = view && (await (await this.store()).history.of(view.orderId)).map(historyViewOf);
    const story = history?.map(({ event, answer, action }) =>
      [event, answer ?? action].filter(Boolean).join(' '),
    );
    return { ...view, history, story };
  }

  async until(outOrderId: string, expected) {
    await eventually(async () => expect(await this.order(outOrderId)).toMatchObject(expected));
    return this.order(outOrderId);
  }

  untilAll(count: number, expected) {
    return eventually(async () => expect(await this.orders()).toMatchObject(Array(count).fill(expected)));
  }

  /** Waits until budan has finished every order, then holds the promises against the ledger. */
  async expectCleanLedger(expected = {}) {
    const statuses = ['RECEIVED', 'CHARGING', 'CHARGED', 'FAILED'];
    await eventually(async () => expect((await this.orders({ statuses })).slice(0, 3)).toEqual([]), 50_000);
    expect(this.ledger.audit()).toMatchObject({
      lost: [],
      chargedTwice: [],
      falselyReported: [],
      notNotified: [],
      ...expected,
    });
  }
}
