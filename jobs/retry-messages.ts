import { z } from 'zod';
import type { Config } from '../src/config/schema.js';
import { identifier, oneOf, oneOrMany } from '../src/input/fields.js';
import { validate } from '../src/input/input-error.js';
import { refuseSenselessFilter, withoutUnnamedCalls, type MessageFilter } from '../src/messages/filter.js';
import { revive } from '../src/messages/interventions.js';
import { appDestination } from '../src/messages/message.js';
import type { MessageEngine } from '../src/messages/message-runner.js';
import { passParameters } from '../src/retry/engine.js';
import type { Job, JobContext } from '../src/retry/job.js';
import type { PassReport } from '../src/retry/pass.js';
import type { MessageSearch } from '../src/store/message-search.js';
import { timeBound } from '../src/time/zoned-time.js';

const parametersIn = (zone: string) =>
  passParameters.extend({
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

/** Pushes the messages that are due, and takes back those whose puller let the lease run out. */
export class RetryMessages implements Job {
  constructor(
    private readonly config: () => Config,
    private readonly search: MessageSearch,
    private readonly engine: MessageEngine,
  ) {}

  get parameters(): ReturnType<typeof parametersIn> {
    return parametersIn(this.config().timezone);
  }

  async tick(): Promise<void> {
    await this.emptyTraysOfPushedApps();
    await this.engine.tick();
  }

  async run(given: unknown, context: JobContext): Promise<PassReport & { notFound?: string[] }> {
    const { search } = this;
    const parameters = validate(this.parameters, given, 'the parameters');
    const filter: MessageFilter = {
      ids: parameters.id,
      from: parameters.from,
      app: parameters.app,
      topic: parameters.topic,
      instance: parameters.instance,
      isCall: parameters.calls,
      states: parameters.state,
      sentFrom: parameters.startTime,
      sentUntil: parameters.endTime,
      retriesBelow: parameters.retryTimesLimit,
    };
    await refuseSenselessFilter(filter, this.config(), (named) => search.hasAny(named));

    const includeParked = parameters.includeParked || parameters.state?.includes('parked') === true;
    if (!parameters.dryRun) await this.emptyTraysOfPushedApps();
    const report = await this.engine.run(
      {
        search,
        filter: includeParked ? withoutUnnamedCalls(filter) : filter,
        revive: (message) => revive(message, { actor: context.actor }),
      },
      {
        ...parameters,
        includeParked,
      },
      context,
    );
    const notFound = filter.ids ? await search.unknownIds(filter.ids) : [];
    return notFound.length > 0 ? { ...report, notFound } : report;
  }

  /** An app that used to pull has messages waiting that nobody will come for. */
  private async emptyTraysOfPushedApps(): Promise<void> {
    for (const [name, { push }] of this.config().apps) {
      if (push) await this.engine.sweep.emptyTrays(appDestination(name));
    }
  }
}
