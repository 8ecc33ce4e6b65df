import { z } from 'zod';
import { withoutUnnamedCalls, type MessageFilter } from '../src/domain/messages/filter.js';
import { reviveMessage } from '../src/domain/messages/interventions.js';
import { appDestination, type Message } from '../src/domain/messages/message.js';
import type { Selection } from '../src/engine/engine.js';
import { runParameters, type Job, type JobContext } from '../src/engine/job.js';
import { PULL_PREFIX } from '../src/engine/records/queue.js';
import type { RunReport } from '../src/engine/run-tally.js';
import { identifier, oneOf, oneOrMany } from '../src/lib/input/fields.js';
import { timeBound } from '../src/lib/time/zoned-time.js';
import { messageFilterOf } from '../src/services/messages/queries.js';
import type { Services } from '../src/services/services.js';

const parametersIn = (zone: string) =>
  runParameters.extend({
    id: oneOrMany(identifier).optional(),
    from: identifier.optional(),
    app: identifier.optional(),
    topic: identifier.optional(),
    instance: identifier.optional(),
    calls: z.boolean('must be true or false').optional(),
    state: oneOrMany(oneOf('waiting', 'parked')).optional(),
    startTime: timeBound(zone, 'start').optional(),
    endTime: timeBound(zone, 'end').optional(),
  });

type Schema = ReturnType<typeof parametersIn>;

/** Pushes the messages that are due, and takes back those whose puller let the lease run out. */
export default class RetryMessages implements Job<Schema> {
  constructor(private readonly services: Services) {}

  get parameters(): Schema {
    return parametersIn(this.services.config.timezone);
  }

  async tick(): Promise<void> {
    await this.emptyPullQueuesOfPushedApps();
    await this.services.messageEngine.runDue();
  }

  bePunctual(beatMs: number): { stop(): void } {
    return this.services.messageEngine.timer.bePunctual(beatMs);
  }

  async run(parameters: z.output<Schema>, context: JobContext): Promise<RunReport & { notFound?: string[] }> {
    const { messageEngine, store } = this.services;
    const { id, state, startTime: since, endTime: until, retryTimesLimit: retriesBelow } = parameters;
    const filter = {
      ...(await messageFilterOf(this.services, { ...parameters, since, until })),
      retriesBelow,
    };
    const includeParked = parameters.includeParked || state?.includes('parked') === true;
    const selection: Selection<Message, MessageFilter> = {
      search: store.messageSearch,
      filter: includeParked ? withoutUnnamedCalls(filter) : filter,
      revive: (message) => reviveMessage(message, { actor: context.actor }),
    };
    if (!parameters.dryRun) await this.emptyPullQueuesOfPushedApps();
    const report = await messageEngine.run(selection, { ...parameters, includeParked }, context);
    const notFound = id ? await store.messageSearch.unknownIds(id) : [];
    return notFound.length > 0 ? { ...report, notFound } : report;
  }

  /** An app that used to pull has messages waiting that nobody will come for. */
  private async emptyPullQueuesOfPushedApps(): Promise<void> {
    const { config, messageEngine } = this.services;
    for (const [name, { push }] of config.apps)
      if (push) await messageEngine.sweep.emptyQueues(appDestination(name), PULL_PREFIX);
  }
}
