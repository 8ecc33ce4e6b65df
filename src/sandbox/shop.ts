import { JSON_HEADERS, readJson, textReply, type Reply } from '../lib/http/inbound.js';
import { webhookHeaders } from '../lib/http/signatures.js';
import type { Exchange, PartyRequest, Submission } from './party.js';
import { SandboxPlatform, type SandboxOrder, type Verdict } from './platform.js';

const TOKEN = 'sandbox-shop-token';
const SIGNING_SECRET = `whsec_${Buffer.from('sandbox shop signing secret').toString('base64')}`;

interface Summary {
  outOrderId: string;
  cards?: { secret: string }[];
}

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

  override secretsIn(text: string): string[] | undefined {
    return secretsOf(JSON.parse(text) as Summary);
  }

  protected verdictOf(httpStatus: number): Verdict {
    if (httpStatus >= 500) return 'send-again';
    return httpStatus < 300 ? 'accepted' : 'refused';
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const { headers, body } = request;
    const [id, sentAt] = [String(headers['webhook-id']), Number(headers['webhook-timestamp']) * 1000];
    const expected = webhookHeaders(SIGNING_SECRET, id, Buffer.from(body).toString(), sentAt);
    if (
      !String(headers['webhook-signature'])
        .split(' ')
        .includes(expected['webhook-signature'] ?? '')
    )
      return textReply(401, 'bad signature');

    const { type, data } = readJson(request) as { type: string; data: Summary };
    return this.callback(
      data.outOrderId,
      type === 'order.succeeded' ? 'succeeded' : 'failed',
      (isTaken) => (isTaken ? textReply(200, 'ok') : textReply(409, 'not now')),
      secretsOf(data),
    );
  }
}

function secretsOf({ cards }: Summary): string[] | undefined {
  return cards?.map(({ secret }) => secret);
}
