import { hostname } from 'node:os';
import { z } from 'zod';
import type { Config } from '../src/config/schema.js';
import { switchedOn } from '../src/input/fields.js';
import { InputError, validate } from '../src/input/input-error.js';
import type { Redactor } from '../src/logging/redaction.js';
import { ALERT_TIMEOUT_MS, deliver, LONGEST_BACKOFF_MS, mustWait } from '../src/monitoring/alert-delivery.js';
import {
  alertsFor,
  stillToTell,
  troublesIn,
  type Alert,
  type Trouble,
} from '../src/monitoring/alert-rules.js';
import type { AlertSettings } from '../src/monitoring/alert-settings.js';
import { addTally, troublesInRecent } from '../src/monitoring/recent-failures.js';
import { readOverview } from '../src/operations/overview.js';
import type { Job } from '../src/retry/job.js';
import type { AlertState } from '../src/store/alert-store.js';
import { DatabaseUnavailableError } from '../src/store/database-errors.js';
import type { Store } from '../src/store/store.js';

interface Telling {
  sent: Alert[];
  /** Why the webhook did not take the latest post. */
  failure?: string;
}

/** Tells a webhook how things stand. It looks at states, not events, so an outage is a few alerts however much it parks. */
export class SendAlerts implements Job {
  readonly parameters = z.strictObject({ dryRun: switchedOn });
  /** Of the one trouble that cannot be noted in the database. */
  private readonly localState: AlertState = { told: {} };

  constructor(
    private readonly setup: () => { config: Config; redactor: Redactor },
    private readonly store: Store,
  ) {}

  async tick(): Promise<void> {
    const settings = this.setup().config.alerts;
    if (!settings) return;
    let troubles: Trouble[] = [];
    let shared: Telling | undefined;
    try {
      shared = await this.takeTurn(settings, false);
    } catch (error) {
      if (!(error instanceof DatabaseUnavailableError)) throw error;
      const cause = this.setup().redactor.excerpt(this.store.guard.trouble?.message ?? error.message);
      const text = `${hostname()} cannot use the database: ${cause}`;
      troubles = [{ key: `database ${hostname()}`, kind: 'database', count: 1, text }];
    }
    const local = await this.tell(troubles, this.localState, settings, Date.now());
    // With no database the nodes cannot share a robot's rate limit, so each tries again slowly.
    const { delivery } = this.localState;
    if (delivery?.failure && delivery.waitMs > 0)
      delivery.waitMs = Math.max(delivery.waitMs, LONGEST_BACKOFF_MS);
    throwIfRefused(shared?.failure ?? local.failure);
  }

  async run(given: unknown): Promise<{ alerts: Alert[] }> {
    const { dryRun } = validate(this.parameters, given, 'the parameters');
    const settings = this.setup().config.alerts;
    if (!settings) throw new InputError('alerts.webhookUrl is not configured');
    const { sent, failure } = await this.takeTurn(settings, dryRun);
    throwIfRefused(failure);
    return { alerts: sent };
  }

  private async takeTurn(settings: AlertSettings, dryRun: boolean): Promise<Telling> {
    const state = await this.store.alerts.takeTurn(3 * ALERT_TIMEOUT_MS);
    if (!state) return { sent: [] };
    try {
      const { windowMs } = settings;
      const tally = await this.store.historyTallies.after(state.recent?.position, windowMs);
      const overview = await readOverview(this.store, this.setup().config);
      const { now } = overview;
      const recent = addTally(state.recent, tally, state.told, { now, windowMs });
      const troubles = [...troublesIn(overview, settings), ...troublesInRecent(recent, settings)];
      if (dryRun) return { sent: alertsFor(troubles, state.told, now, settings).alerts };
      state.recent = recent;
      return await this.tell(troubles, state, settings, now);
    } finally {
      await this.store.alerts.endTurn(state);
    }
  }

  /** Posts what is news, unless the webhook must be left alone for now, and notes in `state` what it took. */
  private async tell(
    troubles: Trouble[],
    state: AlertState,
    settings: AlertSettings,
    now: number,
  ): Promise<Telling> {
    const { alerts, told } = alertsFor(troubles, state.told, now, settings);
    if (alerts.length === 0 || mustWait(state.delivery, now)) {
      state.told = stillToTell(told, alerts);
      return { sent: [] };
    }
    const { redactor } = this.setup();
    const { delivery, unsent } = await deliver(alerts, { settings, redactor }, state.delivery, now);
    state.delivery = delivery;
    state.told = stillToTell(told, unsent);
    return { sent: alerts.filter((alert) => !unsent.includes(alert)), failure: delivery.failure?.message };
  }
}

function throwIfRefused(failure: string | undefined): void {
  if (failure !== undefined) throw new Error(`the alert webhook did not take it: ${failure}`);
}
