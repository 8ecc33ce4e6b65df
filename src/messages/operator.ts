import { InputError } from '../input/input-error.js';
import { isClaimed, isParked, type Change, type Entry } from '../retry/record.js';
import type { Signature } from '../retry/signature.js';
import { changedSince, seenVersions, staleness, type Versions } from '../retry/staleness.js';
import type { Stepper } from '../retry/stepper.js';
import type { StoredMessage } from '../store/message-search.js';
import type { Store } from '../store/store.js';
import { sleep } from '../time/clock.js';
import { narrowedTo, type MessageAction, type MessageFilter } from './filter.js';
import { confirmationSince, discard, release, resend, type Decision } from './interventions.js';
import type { Message, Outcome, PushTask } from './message.js';
import type { MessageRunner } from './message-runner.js';
import { versionOf } from './view.js';

const MESSAGES_PER_COMMIT = 50;
/** Leaves SQLite's one write lock to intake for a while. */
const PAUSE_BETWEEN_COMMITS_MS = 10;
const MAX_REFUSALS_LISTED = 1000;

export interface MessageIntervention extends Signature {
  dryRun: boolean;
  /** By default, those of the messages as they were selected. */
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

/** A change to write, or why not. */
type Ruling = Change<Message> | string;
/** Notes a ruling, and gives what is to be written for it. */
type Rule = (id: string, ruling: Ruling) => Change<Message>[];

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
      refuse(id, filter.app ?? null, await this.whyUnmatched({ ...filter, ids: [id] }, intervention));
    for (const id of unmatchedDeliveries)
      refuse(id, null, await this.whyUnmatched({ ...filter, deliveryIds: [id] }, intervention));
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

  private async whyUnmatched(filter: MessageFilter, { versions }: MessageIntervention): Promise<string> {
    const [found] = await this.store.messageSearch.list({ ...filter, states: undefined }, 1);
    if (!found) return 'there is no such message';
    const { deliveryId } = found.message;
    if (versions && versions[deliveryId] !== versionOf(found))
      return changedSince(await this.store.history.of(deliveryId), versions[deliveryId]);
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
    const seen = seenVersions(
      versions,
      page.map((stored) => [stored.message.deliveryId, versionOf(stored)]),
    );
    const rulings = new Map<string, Ruling>();
    const rule: Rule = (id, ruling) => {
      rulings.set(id, ruling);
      return typeof ruling === 'string' || dryRun ? [] : [ruling];
    };
    const idsOf = (some: StoredMessage[]): string[] => some.map(({ message }) => message.deliveryId);
    const unfinishedIds = idsOf(page.filter(({ record }) => record));
    const finishedIds = idsOf(page.filter(({ record }) => !record));
    if (unfinishedIds.length > 0) {
      await this.runner.revise(
        { by: 'id', ids: unfinishedIds, seen },
        (entries, stepper) => {
          rulings.clear();
          return entries.flatMap((entry) =>
            rule(
              entry.record.id,
              staleness(entry, seen, confirmationSince) ?? decide(action, entry, signature, stepper),
            ),
          );
        },
        { mayClaim: false },
      );
    }
    if (action === 'resend' && finishedIds.length > 0) await this.reopen(finishedIds, seen, signature, rule);

    const refusals = new Map<string, string>();
    for (const stored of page) {
      const id = stored.message.deliveryId;
      const wasLeftAsSeen = !stored.record && action !== 'resend' && versionOf(stored) === seen[id];
      const ruling = wasLeftAsSeen
        ? 'it is finished'
        : (rulings.get(id) ?? changedSince(await this.store.history.of(id), seen[id]));
      if (typeof ruling === 'string') refusals.set(id, ruling);
    }
    return refusals;
  }

  /** Gives no ruling on a message that has changed since it was seen. */
  private async reopen(ids: string[], seen: Versions, signature: Signature, rule: Rule): Promise<void> {
    await this.runner.write(
      (stepperAt) =>
        this.store.messages.reopen(ids, (message, time) => {
          const { deliveryId } = message;
          const version = versionOf({ message });
          if (version !== seen[deliveryId]) return [];
          const decision = resend(message, signature);
          if (typeof decision === 'string') return rule(deliveryId, decision);
          const change = stepperAt(time).start(deliveryId, decision.subject);
          return rule(deliveryId, {
            ...change,
            record: { ...change.record, version: version + 1 },
            history: [...decision.history, ...change.history],
          });
        }),
      { mayClaim: false },
    );
  }
}

function decide(
  action: MessageAction,
  entry: Entry<Message>,
  signature: Signature,
  stepper: Stepper<Message, PushTask, Outcome>,
): Ruling {
  if (isClaimed(entry.record, stepper.moment.steadyNow)) return 'it is being delivered';
  // A lease that ran out counts as a failure first, or a call could run past its cap.
  const lapsed = entry.record.token === null ? undefined : stepper.hasten(entry);
  const decision = DECIDERS[action](lapsed ?? entry, signature);
  if (typeof decision === 'string') return decision;
  return stepper.apply(lapsed ?? entry, {
    ...decision,
    history: [...(lapsed?.history ?? []), ...decision.history],
  });
}
