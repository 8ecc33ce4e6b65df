import { expect, test } from '@jest/globals';
import { Store } from '#src/adapters/store/store.js';
import { newId, secureRandom } from '#src/lib/ids.js';
import { systemClock } from '#src/lib/time/clock.js';
import { afterTest } from '../support/cleanup.ts';
import { describeEachDatabase } from '../support/databases.ts';
import { combinations, expectFirstPages, idsMatching } from '../support/lists.ts';

const START = Date.UTC(2026, 2, 1);
const SPENT = { code: 'deliveries-spent', app: 'crm' };
const ODD = { code: 'verbatim', text: 'odd' };

/** The first is numerous, so that an index which holds it is not read to its end. */
const SORTS = [
  { count: 2100, state: 'confirmed', app: 'crm', topic: 'paid' },
  { count: 9, state: 'confirmed', app: 'erp', topic: 'paid', isCall: true },
  { count: 9, state: 'discarded', app: 'crm', topic: 'sent' },
  { count: 9, state: 'waiting', app: 'crm', topic: 'paid', queue: 'tray:\tpaid' },
  { count: 9, state: 'in-flight', app: 'erp', topic: 'sent' },
  { count: 12, state: 'parked', app: 'crm', topic: 'paid', reason: SPENT },
  { count: 9, state: 'parked', app: 'erp', topic: 'sent', reason: ODD, queue: 'unconfigured', isCall: true },
];

function someMessages() {
  return SORTS.flatMap((sort, place) =>
    Array.from({ length: sort.count }, (_, serial) => {
      const { state, app, topic, reason = null, queue = 'retry', isCall = false } = sort;
      const sentAt = START + ((serial * 7) % 20);
      const id = newId(sentAt, secureRandom);
      const isDone = ['confirmed', 'discarded'].includes(state);
      const subject = {
        ...{ deliveryId: id, sendingId: id, id: `${place}-${serial}`, from: 'shop', to: app, topic },
        terms: { sentAt, policy: { maxRetries: 1 }, call: isCall ? {} : undefined },
        ...{ instance: null, progress: {}, ending: isDone ? state : null, payload: '1', result: null },
      };
      const record = {
        ...{ id, destination: `app:${app}`, queue, dueAt: reason ? null : Date.now() + 3_600_000 },
        ...{ parkedReason: reason, token: state === 'in-flight' ? id : null, version: 1 },
        ...{ expiresAt: null, retryCount: 0, isRetry: false, isWoken: false },
      };
      return { ...sort, id, sentAt, isCall, change: { subject, record, history: [], isDone } };
    }),
  );
}

async function storeWith(url, messages) {
  const store = await Store.open(url, systemClock);
  afterTest(() => store.close());
  await Promise.all(
    messages.map(({ change }) =>
      store.messages.admit(
        { ...change.subject, digest: '' },
        () => undefined,
        () => [change],
      ),
    ),
  );
  return store;
}

const MEANINGS = {
  app: (message, name) => message.app === name,
  topic: (message, name) => message.topic === name,
  isCall: (message, wanted) => message.isCall === wanted,
  states: (message, states) => states.includes(message.state),
  parkedReasons: (message, reasons) => reasons.includes(message.reason),
  sentFrom: (message, time) => message.sentAt >= time,
  sentUntil: (message, time) => message.sentAt <= time,
};

const FILTERS = combinations(
  [
    {},
    { states: ['parked'] },
    { states: ['parked', 'discarded'] },
    { states: ['waiting', 'in-flight', 'confirmed'] },
    { parkedReasons: [ODD] },
    { parkedReasons: [ODD], states: ['confirmed'] },
  ],
  [{}, { isCall: false }, { isCall: true }],
  [{}, { app: 'crm' }, { app: 'erp', topic: 'paid' }, { topic: 'sent' }],
  [{}, { sentFrom: START + 7, sentUntil: START + 8 }],
);

describeEachDatabase('lists of messages', (newDatabase) => {
  test('give the newest that match, page after page, whichever index they are read by', async () => {
    const messages = someMessages();
    const { messageSearch } = await storeWith(await newDatabase(), messages);

    for (const filter of FILTERS)
      await expectFirstPages(messageSearch, filter, idsMatching(messages, MEANINGS, filter));
    expect(await messageSearch.parkedByReason()).toMatchObject([
      { reasonCode: SPENT, count: 12, areCalls: false },
      { reasonCode: ODD, count: 9, areCalls: true },
    ]);
  });
});
