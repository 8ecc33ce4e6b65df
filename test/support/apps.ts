import { expect } from '@jest/globals';
import { Budan } from 'budan/client';
import { historyViewOf } from '#src/domain/views/fields.js';
import { messageViewOf } from '#src/services/messages/view.js';
import { afterTest } from './cleanup.ts';
import { eventually } from './waiting.ts';
import { merged, World } from './world.ts';

export const SIGNING_SECRET = 'whsec_YXBwLXNpZ25pbmctc2VjcmV0';

const SETTINGS = {
  jobs: { 'retry-messages': { every: '20ms' } },
  retry: { message: { delay: '20ms', multiplier: 1, maxRetries: 2 } },
  apps: {
    shop: { token: 'shop-app-token' },
    crm: { token: 'crm-app-token', topics: ['invoice.created'] },
    books: { token: 'books-app-token', topics: 'invoice.created' },
  },
};

/** The settings that make an app a pushed one. */
export function pushedTo(webhookUrl: string) {
  return { webhookUrl, signingSecret: SIGNING_SECRET, timeout: '200ms' };
}

/** A service with three apps that pull, and the ways to act as them. */
export class Apps {
  constructor(public world) {}

  static async start(settings = {}) {
    return new Apps(await World.start(merged(SETTINGS, settings)));
  }

  async post(app: string, path: string, body = {}, { url = this.world.url, signal = undefined } = {}) {
    const response = await fetch(`${url}/messages${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${app}-app-token` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
    const text = await response.text();
    return { status: response.status, text, body: JSON.parse(text) };
  }

  /** From shop to crm, unless the fields say otherwise. */
  async send(id: string, { from = 'shop', ...fields } = {}) {
    const answer = await this.post(from, '', { id, topic: 'note', to: 'crm', payload: { id }, ...fields });
    expect(answer).toMatchObject({ status: 202 });
  }

  async pull(options = {}, app = 'crm') {
    const answer = await this.post(app, '/pull', options);
    expect(answer).toMatchObject({ status: 200 });
    return answer.body.messages;
  }

  async take(options = {}, app = 'crm') {
    const messages = await this.pull({ wait: '20s', ...options }, app);
    expect(messages).toHaveLength(1);
    return messages[0];
  }

  async park(id: string, fields = {}) {
    await this.send(id, { retry: 'none', ...fields });
    const { receipt } = await this.take({ instance: fields.instance }, fields.to);
    await this.post(fields.to ?? 'crm', '/fail', { receipt, error: 'no' });
  }

  client(app: string, options = {}) {
    const errors = [];
    const client = new Budan({
      url: this.world.url,
      token: `${app}-app-token`,
      onError: (error) => errors.push(error),
      ...options,
    });
    afterTest(() => client.stop());
    return Object.assign(client, { errors });
  }

  /** Oldest first. */
  async messages(filter = {}) {
    const store = await this.world.store();
    const found = await store.messageSearch.list(filter, 10_000);
    return Promise.all(
      found.reverse().map(async (stored) => {
        const history = (await store.history.of(stored.id)).map(historyViewOf);
        const story = history.map(({ event, answer, action }) =>
          [event, answer ?? action].filter(Boolean).join(' '),
        );
        return {
          ...messageViewOf(stored, Date.now()),
          ...(await store.messageSearch.contentOf(stored.message)),
          history,
          story,
        };
      }),
    );
  }

  /** Waits until the messages that match, by id or by filter, are these. */
  until(which, ...expected) {
    return eventually(async () => {
      const messages = await this.messages(typeof which === 'string' ? { ids: [which] } : which);
      expect(messages).toMatchObject(expected);
      return messages[0];
    });
  }

  async runJob(parameters = {}) {
    return (await this.world.postJob(JSON.stringify(parameters), { path: 'retry-messages/run' })).json();
  }
}
