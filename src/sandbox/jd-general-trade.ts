import { createDecipheriv } from 'node:crypto';
import { jsonReply, readParameters, type FormFields, type Reply } from '../lib/http/inbound.js';
import { jdGeneralTradeSignature } from '../lib/http/vendor-signatures.js';
import { parseJson } from '../lib/input/json.js';
import { compactTimestamp } from '../lib/time/zoned-time.js';
import { DEFAULT_PRICE_FEN, JD_SECRET, JdPlatform, type JdReading } from './jd.js';
import { formSubmission, type Exchange, type PartyRequest, type Submission } from './party.js';
import type { SandboxOrder } from './platform.js';

const VENDOR_ID = '1201';
const AES_KEY = 'sandbox-jd-aes-key-of-32-letters';
const PRODUCE_STATUS: Partial<Record<string, JdReading>> = { 1: 'succeeded', 2: 'failed', 3: 'processing' };

export class JdGeneralTrade extends JdPlatform {
  get settings(): Record<string, string> {
    return {
      type: 'jd-general-trade',
      vendorId: VENDOR_ID,
      secret: JD_SECRET,
      aesKey: AES_KEY,
      callbackUrl: `${this.url}/vtp/produce/result`,
    };
  }

  submission(order: SandboxOrder): Submission {
    const { outOrderId, product, account, quantity = 1, priceFen = DEFAULT_PRICE_FEN * quantity } = order;
    return this.signed('/beginDistill', {
      jdOrderNo: outOrderId,
      vendorId: VENDOR_ID,
      payTime: compactTimestamp(),
      notifyUrl: `${this.url}/not-to-be-called`,
      wareNo: product,
      ...(account !== undefined && { produceAccount: account }),
      quantity: String(quantity),
      totalPrice: String(priceFen),
    });
  }

  query(outOrderId: string): Submission {
    return this.signed('/findDistill', { jdOrderNo: outOrderId });
  }

  signed(path: string, fields: FormFields): Submission {
    const parameters = { signType: 'MD5', timestamp: compactTimestamp(), ...fields };
    return formSubmission(path, { ...parameters, sign: jdGeneralTradeSignature(parameters, JD_SECRET) });
  }

  read(text: string): JdReading {
    const answer = Object.fromEntries(
      Object.entries(parseJson(text) as object).map(([name, value]) => [name, String(value)]),
    );
    if (answer.sign !== jdGeneralTradeSignature(answer, JD_SECRET))
      throw new Error(`the answer is not signed: ${text}`);
    const reading = PRODUCE_STATUS[answer.produceStatus ?? ''] ?? 'ask-again';
    return reading === 'processing' && answer.code !== 'JDO_201' ? 'ask-again' : reading;
  }

  override secretsIn(text: string): string[] | undefined {
    return secretsOf(JSON.parse(text) as FormFields);
  }

  protected receive(request: PartyRequest): Exchange | Reply {
    const parameters = readParameters(request);
    const { jdOrderNo: outOrderId = '', produceStatus = '' } = parameters;
    const result = PRODUCE_STATUS[produceStatus];
    if (request.path !== '/vtp/produce/result' || parameters.vendorId !== VENDOR_ID) return reply('19');
    if (parameters.sign !== jdGeneralTradeSignature(parameters, JD_SECRET)) return reply('10');
    if (result !== 'succeeded' && result !== 'failed') return reply('2');
    return this.callback(
      outOrderId,
      result,
      (isTaken) => reply(isTaken ? '0' : '500'),
      secretsOf(parameters),
    );
  }
}

function secretsOf({ product }: FormFields): string[] | undefined {
  if (product === undefined) return undefined;
  const decipher = createDecipheriv('aes-256-ecb', AES_KEY, null);
  const json = Buffer.concat([decipher.update(product, 'base64'), decipher.final()]).toString();
  return (JSON.parse(json) as { password: string }[]).map(({ password }) => password);
}

function reply(code: string): Reply {
  return jsonReply(200, { code });
}
