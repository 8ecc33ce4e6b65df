import { hostname } from 'node:os';
import { z } from 'zod';
import type { Config } from '../src/config/schema.js';
import { switchedOn } from '../src/input/fields.js';
import { InputError, validate } from '../src/input/input-error.js';
import type { Redactor } from '../src/logging/redaction.js';
import { alertsFor, troublesIn, type Alert, type Told, type Trouble } from '../src/monitoring/alert-rules.js';
import { ALERT_TIMEOUT_MS, postAlerts, type AlertSettings } from '../src/monitoring/alert-webhook.js';
import { readOverview } from '../src/operations/overview.js';
import type { Job } from '../src/retry/job.js';
import { DatabaseUnavailableError } from '../src/store/database.js';
import type { Store } from '../src/store/store.js';

const DATABASE_AWAY: Trouble = {
  key: `database ${hostname()}`,
  kind: 'database',
  count: 1,
  text: `${hostname()} cannot use the database`,
};

/** Tells a webhook how things stand. It looks at states, not events, so an outage is a few alerts however much it parks. */
export class SendAlerts implements Job {
  readonly parameters = z.strictObject({ dryRun: switchedOn });
  /** Of the one trouble that cannot be noted in the database. */
  private toldLocally: Told = {};

  constructor(
    private readonly setup: () => { config: Config; redactor: Redactor },
    private readonly store: Store,
  ) {}

  async tick(): Promise<void> {
    const settings = this.setup().config.alerts;
    if (!settings) return;
    let troubles: Trouble[] = [];
    try {
      await this.send(settings, false);
    } catch (error) {
      if (!(error instanceof DatabaseUnavailableError)) throw error;
      troubles = [DATABASE_AWAY];
    }
    const { alerts, told } = alertsFor(troubles, this.toldLocally, Date.now(), settings);
    await this.post(alerts, settings);
    this.toldLocally = told;
  }

  async run(given: unknown): Promise<{ alerts: Alert[] }> {
    const { dryRun } = validate(this.parameters, given, 'the parameters');
    const settings = this.setup().config.alerts;
    if (!settings) throw new InputError('alerts.webhookUrl is not configured');
    return { alerts: await this.send(settings, dryRun) };
  }

  private async send(settings: AlertSettings, dryRun: boolean): Promise<Alert[]> {
    let told = await this.store.alerts.takeTurn(3 * ALERT_TIMEOUT_MS);
    if (!told) return [];
    try {
      const overview = await readOverview(this.store, this.setup().config);
      const next = alertsFor(troublesIn(overview), told, overview.now, settings);
      if (dryRun) return next.alerts;
      await this.post(next.alerts, settings);
      // Only now, so that what the webhook did not take is told at the next beat.
      told = next.told;
      return next.alerts;
    } finally {
      await this.store.alerts.endTurn(told);
    }
  }

  private async post(alerts: Alert[], settings: AlertSettings): Promise<void> {
    const failure = alerts.length > 0 ? await postAlerts(alerts, settings) : undefined;
    if (failure !== undefined)
      throw new Error(`the alert webhook did not take it: ${this.setup().redactor.excerpt(failure)}`);
  }
}
