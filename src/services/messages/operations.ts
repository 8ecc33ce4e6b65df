import type { Config } from '../../adapters/settings/schema.js';
import type { StoredMessage } from '../../adapters/store/messages/message-search.js';
import type { Store } from '../../adapters/store/store.js';
import { narrowedTo, type MessageAction, type MessageFilter } from '../../domain/messages/filter.js';
import {
  confirmationSince,
  messageRule,
  objectionToResend,
  resend,
} from '../../domain/messages/interventions.js';
import type { DeliveryOutcome, Message } from '../../domain/messages/message.js';
import type { Preview } from '../../domain/views/fields.js';
import type { MessageActionReport } from '../../domain/views/messages.js';
import type { Decision } from '../../engine/records/lifecycle.js';
import { changedSince, type Versions } from '../../engine/records/staleness.js';
import type { NewSubject } from '../../engine/transitions.js';
import { InputError } from '../../lib/reasons/errors.js';
import { worded, type Reason } from '../../lib/reasons/reason.js';
import { applyAction, ROWS_PER_COMMIT, type Action, type ActionRequest } from '../operations/actions.js';
import { isEmpty, MAX_LISTED, previewOf } from '../operations/selection.js';
import type { MessageEngine } from './message-engine.js';
import { messageFilterOf, type MessageQuery } from './queries.js';

const MAX_REFUSALS_LISTED = 1000;

/** What a person can do to messages and recorded calls. */
export class MessageOperations {
  constructor(
    private readonly store: Store,
    private readonly engine: MessageEngine,
    private readonly config: () => Config,
  ) {}

  /** The first of the messages that an action would be tried on. */
  async preview(query: MessageQuery, action: MessageAction): Promise<Preview> {
    // Here `calls` only says which of two lists is shown. Nobody chose it, as one chooses `--calls`.
    if (isEmpty({ ...query, calls: undefined })) throw new InputError({ code: 'no-message-filter' });
    const found: [string, number, string][] = [];
    for await (const page of this.store.messageSearch.pages(
      narrowedTo(action, await this.filterOf(query, action)),
      500,
    )) {
      for (const { id, version, message } of page)
        if (action !== 'resend' || !objectionToResend(message))
          found.push([id, version, message.terms.call?.description ?? message.id]);
      if (found.length > MAX_LISTED) break;
    }
    return previewOf(found);
  }

  async act(
    query: MessageQuery,
    action: MessageAction,
    request: ActionRequest,
  ): Promise<MessageActionReport> {
    const { messageSearch: search, history } = this.store;
    const filter = await this.filterOf(query, action);
    await this.refuseToGuess(filter);
    const selection = narrowedTo(action, filter);
    const leftOutCalls =
      selection.isCall !== filter.isCall && (await search.hasAny({ ...selection, isCall: true }));
    const report: MessageActionReport = {
      dryRun: request.dryRun,
      done: 0,
      refused: 0,
      refusals: [],
      leftOutCalls,
    };
    const refuse = (id: string, to: string | null, refusal: Reason, deliveryId?: string): void => {
      if (report.refused++ < MAX_REFUSALS_LISTED)
        report.refusals.push({ id, to, deliveryId, ...worded('refusal', refusal) });
    };

    const steps: Action<Message, StoredMessage> = {
      prepare: () => messageRule(action, request),
      changeOfMeaning: confirmationSince,
      // A lease that ran out counts as a failure first, or a call could run past its cap.
      endsLapsedLease: true,
      reopen: action === 'resend' ? (ids, seen) => this.reopen(ids, seen, request) : undefined,
    };
    const [unmatched, unmatchedDeliveries] = [new Set(filter.ids), new Set(filter.deliveryIds)];
    const pages = search.pages(selection, ROWS_PER_COMMIT);
    for await (const [{ message }, refusal] of applyAction(
      { engine: this.engine, history },
      pages,
      steps,
      request,
    )) {
      if (refusal) refuse(message.id, message.to, refusal, message.deliveryId);
      else report.done++;
      unmatched.delete(message.id);
      unmatchedDeliveries.delete(message.deliveryId);
    }
    for (const id of unmatched)
      refuse(id, filter.app ?? null, await this.whyUnmatched({ ...filter, ids: [id] }, request));
    for (const id of unmatchedDeliveries)
      refuse(id, null, await this.whyUnmatched({ ...filter, deliveryIds: [id] }, request), id);
    return report;
  }

  private async filterOf(query: MessageQuery, action: MessageAction): Promise<MessageFilter> {
    const filter = await messageFilterOf({ store: this.store, config: this.config() }, query);
    if (action === 'release' && (filter.ids ?? filter.deliveryIds ?? filter.instance) === undefined)
      throw new InputError({ code: 'no-instance-given' });
    // Leaving the recorded calls out narrows nothing.
    if (isEmpty({ ...filter, isCall: filter.isCall === true || undefined }))
      throw new InputError({ code: 'no-message-filter' });
    return filter;
  }

  /** An id is unique only within its sender. */
  private async refuseToGuess(filter: MessageFilter): Promise<void> {
    if (!filter.ids) return;
    const senders = new Map<string, string>();
    for await (const page of this.store.messageSearch.pages(filter, 1000)) {
      for (const { id, from } of page.map(({ message }) => message)) {
        const other = senders.get(id) ?? from;
        if (other !== from)
          throw new InputError({ code: 'message-of-two-senders', first: other, second: from, id });
        senders.set(id, from);
      }
    }
  }

  private async whyUnmatched(filter: MessageFilter, { versions }: ActionRequest): Promise<Reason> {
    const [found] = await this.store.messageSearch.list({ ...filter, states: undefined }, 1);
    if (!found) return { code: 'no-such', subject: 'message' };
    const { id, version, message } = found;
    if (versions && versions[id] !== version)
      return changedSince(await this.store.history.of(id), versions[id]);
    return message.ending === null ? { code: 'other-state' } : { code: 'ended', ending: message.ending };
  }

  private async reopen(
    ids: string[],
    seen: Versions,
    request: ActionRequest,
  ): Promise<Map<string, Decision<Message>>> {
    const decisions = new Map<string, Decision<Message>>();
    const restart = (message: Message): NewSubject<Message, DeliveryOutcome>[] => {
      const [id, lastVersion] = [message.deliveryId, message.progress.finalVersion ?? 0];
      const decision = lastVersion === seen[id] ? resend(message, request) : undefined;
      decisions.set(id, decision);
      return !decision || 'code' in decision || request.dryRun ? [] : [{ id, lastVersion, ...decision }];
    };
    await this.engine.enqueue(
      (admit) => this.store.messages.reopen(ids, (message, time) => admit(time, () => restart(message))),
      { mayClaim: false },
    );
    return decisions;
  }
}
