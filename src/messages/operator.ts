import { InputError } from '../input/input-error.js';
import { isClaimed, isParked, type Change, type Entry } from '../retry/record.js';
import { CHANGED_MEANWHILE, hasChangedSince, type Signature, type Versions } from '../retry/signature.js';
import type { Stepper } from '../retry/stepper.js';
import type { StoredMessage } from '../store/message-search.js';
import type { Store } from '../store/store.js';
import { sleep } from '../time/clock.js';
import { narrowedTo, type MessageAction, type MessageFilter } from './filter.js';
import { discard, release, resend, type Decision } from './interventions.js';
import type { Message, Outcome, PushTask } from './message.js';
import type { MessageRunner } from './message-runner.js';

const MESSAGES_PER_COMMIT = 50;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 10;
const MAX_REFUSALS_LISTED = 1000;

export interface MessageIntervention extends Signature {
  dryRun: boolean;
  versions?: Versions;
}

export interface InterventionReport {
  dryRun: boolean;
  done: number;
  refused: number;
  /** Recorded calls matched too, and were not asked for. */
  leftOutCalls: boolean;
  /** The first thousand. */
  refusals: { id: string; to: string | null; refusal: string }[];
}

const DECIDERS: Record<MessageAction, (entry: Entry<Message>, signature: Signature) => Decision> = {
  resend: ({ subject, record }, signature) => resend(subject, signature, { wasParked: isParked(record) }),
  discard: ({ subject }, signature) => discard(subject, signature),
  release,
};

/** Carries out what a person decides. The deliveries that follow are left to the service or the job. */
export class MessageOperator {
  constructor(
    private readonly runner: MessageRunner,
    private readonly store: Store,
  ) {}

  async apply(
    action: MessageAction,
    filter: MessageFilter,
    intervention: MessageIntervention,
  ): Promise<InterventionReport> {
    const report: InterventionReport = {
      dryRun: intervention.dryRun,
      done: 0,
      refused: 0,
      refusals: [],
      leftOutCalls: false,
    };
    const refuse = (id: string, to: string | null, refusal: string): void => {
      if (report.refused++ < MAX_REFUSALS_LISTED) report.refusals.push({ id, to, refusal });
    };
    await this.refuseToGuess(filter);

    const [unmatched, unmatchedDeliveries] = [new Set(filter.ids), new Set(filter.deliveryIds)];
    const selection = narrowedTo(action, filter);
    report.leftOutCalls =
      selection.isCall !== filter.isCall &&
      (await this.store.messageSearch.hasAny({ ...selection, isCall: true }));
    for await (const page of this.store.messageSearch.pages(selection, MESSAGES_PER_COMMIT)) {
      const refusals = await this.commit(action, page, intervention);
      for (const { message } of page) {
        const refusal = refusals.get(message.deliveryId);
        if (refusal === undefined) report.done++;
        else refuse(message.id, message.to, refusal);
        unmatched.delete(message.id);
        unmatchedDeliveries.delete(message.deliveryId);
      }
      await sleep(this.runner.surroundings.clock, PAUSE_BETWEEN_COMMITS_MS);
    }
    for (const id of unmatched)
      refuse(id, filter.app ?? null, await this.whyUnmatched({ ...filter, ids: [id] }));
    for (const id of unmatchedDeliveries)
      refuse(id, null, await this.whyUnmatched({ ...filter, deliveryIds: [id] }));
    return report;
  }

  /** An id is unique only within its sender. */
  private async refuseToGuess(filter: MessageFilter): Promise<void> {
    if (!filter.ids) return;
    const senders = new Map<string, string>();
    for await (const page of this.store.messageSearch.pages(filter, 1000)) {
      for (const {
        message: { id, from },
      } of page) {
        const other = senders.get(id) ?? from;
        if (other !== from)
          throw new InputError(`${other} and ${from} both sent a message ${id}; give --from`);
        senders.set(id, from);
      }
    }
  }

  private async whyUnmatched(filter: MessageFilter): Promise<string> {
    const [found] = await this.store.messageSearch.list({ ...filter, states: undefined }, 1);
    if (!found) return 'there is no such message';
    return found.message.ending === null
      ? 'it is in another state'
      : `it is ${found.message.ending}; only a resend that names this state takes it`;
  }

  /** Resolves to the refusals, by delivery id. */
  private async commit(
    action: MessageAction,
    page: StoredMessage[],
    { dryRun, versions, ...signature }: MessageIntervention,
  ): Promise<Map<string, string>> {
    const refusals = new Map(page.map(({ message }) => [message.deliveryId, 'it is finished']));
    const rule = (id: string, ruling: Change<Message> | string): Change<Message>[] => {
      if (typeof ruling === 'string') refusals.set(id, ruling);
      else refusals.delete(id);
      return typeof ruling === 'string' || dryRun ? [] : [ruling];
    };

    const seen = new Map(
      page.flatMap(({ record }) => (record ? [[record.id, record.version] as const] : [])),
    );
    const decide = (
      entry: Entry<Message>,
      stepper: Stepper<Message, PushTask, Outcome>,
    ): Change<Message> | string => {
      if (isClaimed(entry.record, stepper.moment.now)) return 'it is being delivered';
      // A resend that was meant for one failure must not follow the next.
      const isStale = isParked(entry.record) && hasChangedSince(versions, entry.record);
      if (isStale || entry.record.version !== seen.get(entry.record.id)) return CHANGED_MEANWHILE;
      // A lease that ran out counts as a failure first, or a call could run past its cap.
      const lapsed = entry.record.token === null ? undefined : stepper.hasten(entry);
      const decision = DECIDERS[action](lapsed ?? entry, signature);
      if (typeof decision === 'string') return decision;
      return stepper.apply(lapsed ?? entry, {
        ...decision,
        history: [...(lapsed?.history ?? []), ...decision.history],
      });
    };
    if (seen.size > 0) {
      await this.runner.revise(
        { by: 'id', ids: [...seen.keys()] },
        (entries, stepper) => entries.flatMap((entry) => rule(entry.record.id, decide(entry, stepper))),
        { mayClaim: false },
      );
    }

    const finishedIds = page.filter(({ record }) => !record).map(({ message }) => message.deliveryId);
    if (action !== 'resend' || finishedIds.length === 0) return refusals;
    await this.runner.write(
      (stepperAt) =>
        this.store.messages.reopen(finishedIds, (message, time) => {
          const decision = resend(message, signature);
          if (typeof decision === 'string') return rule(message.deliveryId, decision);
          const change = stepperAt(time).start(message.deliveryId, decision.subject);
          return rule(message.deliveryId, { ...change, history: [...decision.history, ...change.history] });
        }),
      { mayClaim: false },
    );
    return refusals;
  }
}
