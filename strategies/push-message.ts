import { unexplained } from '../src/adapters/http-client/outbound.js';
import { postWebhook } from '../src/adapters/http-client/webhook.js';
import type { AppSettings } from '../src/adapters/settings/app-settings.js';
import { formatEnvelope, type DeliveryOutcome, type PushTask } from '../src/domain/messages/message.js';
import type { CallContext } from '../src/engine/pool/call-context.js';

/** For a message to an app that has a webhook. */
export class PushMessageStrategy {
  constructor(private readonly apps: ReadonlyMap<string, AppSettings>) {}

  async execute(task: PushTask, call: CallContext): Promise<DeliveryOutcome> {
    const push = this.apps.get(task.to)?.push;
    if (!push) throw new Error(`app ${task.to} has no webhook`);
    // The sender's id would not do as the webhook's: two senders may use the same.
    const webhook = {
      url: push.webhookUrl,
      secret: push.signingSecret,
      id: task.deliveryId,
      body: formatEnvelope(task),
    };
    const response = await postWebhook(webhook, call);
    if (response.status === 'delivered') return { status: 'confirmed' };
    if (response.status !== 'answered') {
      const { status, message } = response;
      return { status: 'failed', message, isAppDown: true, isUnreachable: status === 'not-sent' };
    }
    // A plain 500 is how most apps say that they could not handle this one message.
    const isAppDown = response.httpStatus === 401 || response.httpStatus > 500;
    return { ...unexplained(response), status: 'failed', isAppDown };
  }
}
