import { Counter, Histogram, Registry } from 'prom-client';
import { ACK_BOUNDS_MS } from '../../adapters/store/sql/activity-columns.js';
import { appDestination, type Message } from '../../domain/messages/message.js';
import { platformDestination, supplierDestination } from '../../domain/orders/destination.js';
import type { Order } from '../../domain/orders/order.js';
import { stateOf } from '../../domain/orders/status.js';
import type { Change, HistoryEvent } from '../../engine/records/record.js';
import type { Activity } from './activity.js';

const CALL_BOUNDS_SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

/** What this process has done since it started. Labels are only ever names from the configuration. */
export class Metrics {
  readonly registry = new Registry();
  private readonly acks = this.histogram(
    'ack',
    'Time to answer a platform',
    ['platform'],
    ACK_BOUNDS_MS.map((ms) => ms / 1000),
  );
  private readonly callTimes = this.histogram(
    'call',
    'Time of a call',
    ['destination', 'call'],
    CALL_BOUNDS_SECONDS,
  );
  private readonly calls = this.counter('calls', 'Calls, by their answer', ['destination', 'call', 'answer']);
  private readonly received = this.counter('orders_received', 'New orders that were stored', ['platform']);
  private readonly finished = this.counter('orders_finished', 'Orders that ended', ['platform', 'result']);
  private readonly messages = this.counter('messages_finished', 'Messages that ended', ['app', 'result']);

  constructor(private readonly activity: Activity) {}

  noteAck(platform: string, durationMs: number): void {
    this.acks.observe({ platform }, durationMs / 1000);
    this.activity.noteAck(durationMs);
  }

  noteOrder({
    subject: { platform, status, terms, progress },
    record,
    history,
    isDone,
  }: Change<Order>): void {
    // An import would look like a rush of orders.
    if (record.version === 1 && terms.isImported) return;
    if (record.version === 1) {
      this.received.inc({ platform });
      this.activity.count('received');
    }
    for (const event of history) {
      this.noteCall(
        event.supplier === undefined ? platformDestination(platform) : supplierDestination(event.supplier),
        event,
      );
    }
    // A reversal takes up an order that was counted when it first finished.
    if (!isDone || progress.wasReopened) return;
    const result = stateOf(status) === 'succeeded' ? 'succeeded' : 'failed';
    this.finished.inc({ platform, result: terms.refusal ? 'refused' : result });
    this.activity.count(result);
  }

  noteMessage({ subject: { to: app, ending }, history }: Change<Message>): void {
    for (const event of history) this.noteCall(appDestination(app), event);
    if (ending) this.messages.inc({ app, result: ending });
  }

  private noteCall(destination: string, { event: call, answer, durationMs }: HistoryEvent): void {
    if (answer === undefined) return;
    this.calls.inc({ destination, call, answer });
    if (typeof durationMs === 'number') this.callTimes.observe({ destination, call }, durationMs / 1000);
  }

  private counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `budan_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  private histogram(name: string, help: string, labelNames: string[], buckets: number[]): Histogram {
    return new Histogram({
      name: `budan_${name}_duration_seconds`,
      help,
      labelNames,
      buckets,
      registers: [this.registry],
    });
  }
}
