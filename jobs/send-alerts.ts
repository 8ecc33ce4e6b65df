import { hostname } from 'node:os';
import { z } from 'zod';
import {
  ALERT_TIMEOUT_MS,
  alertView,
  deliver,
  LONGEST_BACKOFF_MS,
} from '../src/adapters/alerts/alert-delivery.js';
import { DEFAULT_THRESHOLDS, type AlertSettings } from '../src/adapters/alerts/alert-settings.js';
import { consoleUrlOf } from '../src/adapters/settings/console-url.js';
import { alertsFor, stillToTell, type Alert, type AlertCondition } from '../src/domain/alerts/alert-rules.js';
import { mustWait, type AlertState } from '../src/domain/alerts/alert-state.js';
import { addTally, conditionsInRecent } from '../src/domain/alerts/recent-failures.js';
import type { Job } from '../src/engine/job.js';
import { DatabaseUnavailableError } from '../src/engine/records/database-errors.js';
import { switchedOn } from '../src/lib/input/fields.js';
import { InputError } from '../src/lib/reasons/errors.js';
import type { Reason } from '../src/lib/reasons/reason.js';
import { conditionsIn } from '../src/services/monitoring/alert-conditions.js';
import { readOverview } from '../src/services/monitoring/overview.js';
import type { Services } from '../src/services/services.js';

interface AlertResult {
  sent: Alert[];
  /** Why the webhook did not take the latest post. */
  failure?: string;
}

const parameters = z.strictObject({ dryRun: switchedOn });

/** Tells a webhook how things stand. It looks at states, not events, so an outage is a few alerts however much it parks. */
export default class SendAlerts implements Job<typeof parameters> {
  readonly parameters = parameters;
  /** Of the one condition that cannot be noted in the database. */
  private readonly localState: AlertState = { told: {} };

  constructor(private readonly services: Services) {}

  async tick(): Promise<void> {
    const settings = this.services.config.alerts;
    if (!settings) return this.countForOverview();
    let conditions: AlertCondition[] = [];
    let shared: AlertResult | undefined;
    try {
      shared = await this.takeTurn(settings, false);
    } catch (error) {
      if (!(error instanceof DatabaseUnavailableError)) throw error;
      const cause = this.services
        .setup()
        .redactor.excerpt(this.services.store.guard.trouble?.message ?? error.message);
      const reason: Reason = { code: 'alert-no-database', host: hostname(), cause };
      conditions = [{ key: `database ${hostname()}`, kind: 'database', count: 1, cause: reason }];
    }
    const local = await this.tell(conditions, this.localState, settings, Date.now());
    // With no database the nodes cannot share a robot's rate limit, so each tries again slowly.
    const { delivery } = this.localState;
    if (delivery?.failure && delivery.waitMs > 0)
      delivery.waitMs = Math.max(delivery.waitMs, LONGEST_BACKOFF_MS);
    throwIfRefused(shared?.failure ?? local.failure);
  }

  async run({ dryRun }: z.output<typeof parameters>): Promise<{ alerts: object[] }> {
    const settings = this.services.config.alerts;
    if (!settings) throw new InputError({ code: 'no-alerts' });
    const { sent, failure } = await this.takeTurn(settings, dryRun);
    throwIfRefused(failure);
    const { config } = this.services;
    const wording = { language: config.language, consoleUrl: consoleUrlOf(config) };
    return { alerts: sent.map((alert) => alertView(alert, wording)) };
  }

  /** With no webhook, the overview still tells of recent failures. */
  private async countForOverview(): Promise<void> {
    const { store } = this.services;
    const { windowMs } = DEFAULT_THRESHOLDS;
    const state = await store.alerts.takeTurn(ALERT_TIMEOUT_MS);
    if (!state) return;
    try {
      const tally = await store.historyTallies.after(state.recent?.position, windowMs);
      state.recent = addTally(state.recent, tally, {}, { now: await store.now(), windowMs });
    } finally {
      await store.alerts.endTurn(state);
    }
  }

  private async takeTurn(settings: AlertSettings, dryRun: boolean): Promise<AlertResult> {
    const state = await this.services.store.alerts.takeTurn(3 * ALERT_TIMEOUT_MS);
    if (!state) return { sent: [] };
    try {
      const { windowMs } = settings;
      const tally = await this.services.store.historyTallies.after(state.recent?.position, windowMs);
      const overview = await readOverview(this.services.store, this.services.config);
      const { now } = overview;
      const recent = addTally(state.recent, tally, state.told, { now, windowMs });
      const conditions = [...conditionsIn(overview, settings), ...conditionsInRecent(recent, settings)];
      if (dryRun) return { sent: alertsFor(conditions, state.told, now, settings).alerts };
      state.recent = recent;
      return await this.tell(conditions, state, settings, now);
    } finally {
      await this.services.store.alerts.endTurn(state);
    }
  }

  /** Posts what is news, unless the webhook must be left alone for now, and notes in `state` what it took. */
  private async tell(
    conditions: AlertCondition[],
    state: AlertState,
    settings: AlertSettings,
    now: number,
  ): Promise<AlertResult> {
    const { alerts, told } = alertsFor(conditions, state.told, now, settings);
    if (alerts.length === 0 || mustWait(state.delivery, now)) {
      state.told = stillToTell(told, alerts);
      return { sent: [] };
    }
    const { redactor, config } = this.services.setup();
    const { delivery, unsent } = await deliver(
      alerts,
      { settings, redactor, language: config.language, consoleUrl: consoleUrlOf(config) },
      state.delivery,
      now,
    );
    state.delivery = delivery;
    state.told = stillToTell(told, unsent);
    return { sent: alerts.filter((alert) => !unsent.includes(alert)), failure: delivery.failure?.message };
  }
}

function throwIfRefused(failure: string | undefined): void {
  if (failure !== undefined) throw new Error(`the alert webhook did not take it: ${failure}`);
}
