import { readJson, textReply, type Reply } from '../wire/inbound.js';
import { JSON_HEADERS } from '../wire/outbound.js';
import { webhookHeaders } from '../wire/signatures.js';
import type { Exchange, PartyRequest, Submission } from './party.js';
import { SandboxPlatform, type SandboxOrder, type Verdict } from './platform.js';

const TOKEN = 'sandbox-shop-token';
const SIGNING_SECRET = `whsec_${Buffer.from('sandbox shop signing secret').toString('base64')}`;

/** Speaks budan's own platform protocol. */
export class Shop extends SandboxPlatform {
  get settings(): Record<string, string> {
    return { type: 'http', token: TOKEN, callbackUrl: `${this.url}/callback`, signingSecret: SIGNING_SECRET };
  }

  submission(order: SandboxOrder): Submission {
    return {
      path: '/orders',
      headers: { authorization: `Bearer ${TOKEN}`, ...JSON_HEADERS },
      body: JSON.stringify(order),
    };
  }

  protected verdictOf(httpStatus: number): Verdict {
    if (httpStatus >= 500) return 'send-again';
    return httpStatus < 300 ? 'accepted' : 'refused';
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const {
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': signature,
    } = request.headers;
    const expected = webhookHeaders(
      SIGNING_SECRET,
      String(id),
      Buffer.from(request.body).toString(),
      Number(timestamp) * 1000,
    );
    if (signature !== expected['webhook-signature']) return textReply(401, 'bad signature');

    const { type, data } = readJson(request) as { type: string; data: { outOrderId: string } };
    return {
      kind: 'callback',
      subject: data.outOrderId,
      answer: (fault) => {
        if (fault === 'refuse') return textReply(409, 'not now');
        this.ledger.recordResult(
          { platform: this.name, outOrderId: data.outOrderId },
          type === 'order.succeeded' ? 'succeeded' : 'failed',
        );
        return textReply(200, 'ok');
      },
    };
  }
}
