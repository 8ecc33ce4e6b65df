import { quantity, type Admission } from '../../domain/orders/admission.js';
import { provinceNamed } from '../../domain/routing/placement.js';
import {
  jsonReply,
  readParameters,
  type FormFields,
  type HttpHandler,
  type InboundRequest,
  type Reply,
} from '../../lib/http/inbound.js';
import { isSignedBy, signedTextOf } from '../../lib/http/signatures.js';
import { pinduoduoOrderSigning } from '../../lib/http/vendor-signatures.js';
import { identifier } from '../../lib/input/fields.js';
import type { Secrets } from '../../lib/input/setting-fields.js';
import { validate } from '../../lib/input/validate.js';
import { maskAccount } from '../../lib/logging/redaction.js';
import { InputError } from '../../lib/reasons/errors.js';
import { describeReason } from '../../lib/reasons/reason.js';
import type { PlatformIntake } from './platform-type.js';

interface Merchant {
  mctNo: string;
  secret: Secrets;
}

const ORDER_FIELDS = {
  orderVideo: { account: 'chargeNo', product: 'prodNo' },
  orderTelFeeByPhone: { account: 'mobile', product: 'parPrice' },
  orderTelFee: { account: 'mobile', product: 'parPrice' },
  orderDataFlow: { account: 'mobile', product: 'prodNo' },
};
type OrderFields = (typeof ORDER_FIELDS)[keyof typeof ORDER_FIELDS];

const RESULT = {
  handled: 0,
  sendAgain: -1,
  badSignature: 12,
  badParameter: 13,
  noSuchProduct: 15,
  orderExists: 17,
};

/** Pairs are signed unescaped, so one signature also fits a value that has swallowed the next pair. */
const signedValue = identifier.refine((value) => !/&.*=/.test(value), 'must not contain "&name="');

export function orderHandlers(merchant: Merchant, intake: PlatformIntake): HttpHandler[] {
  return Object.entries(ORDER_FIELDS).map(([name, fields]) => ({
    methods: ['GET', 'POST'],
    path: `/mobileService/${name}`,
    handle: (request) =>
      takeOrder(request, fields, merchant, intake).catch((error: unknown) => {
        if (error instanceof InputError) return reply(RESULT.badParameter, error.message);
        throw error;
      }),
  }));
}

async function takeOrder(
  request: InboundRequest,
  fields: OrderFields,
  merchant: Merchant,
  intake: PlatformIntake,
): Promise<Reply> {
  const parameters = readParameters(request);
  if (!isSignedBy(parameters.sign, pinduoduoOrderSigning(parameters), merchant.secret)) {
    const signedText = signedTextOf(pinduoduoOrderSigning(withAccountMasked(parameters)));
    return { ...reply(RESULT.badSignature, 'sign is missing or wrong'), signedText };
  }
  if (parameters.mctNo !== merchant.mctNo) throw new InputError('mctNo is not this merchant');

  const order = {
    outOrderId: validate(signedValue, parameters.outOrderNo, 'outOrderNo'),
    productCode: validate(signedValue, productIn(parameters, fields), fields.product),
    account: validate(signedValue, parameters[fields.account], fields.account),
    quantity: validate(quantity, parameters.amount || undefined, 'amount'),
    // It may be a name or a code, and only a name is known to mean a province.
    province: provinceNamed(parameters.province ?? ''),
  };
  const echo =
    fields.account === 'mobile' ? { mobile: parameters.mobile, parPrice: parameters.parPrice } : {};
  return answer(await intake.submit(order, request), echo);
}

function answer(admission: Admission, echo: object): Reply {
  switch (admission.verdict) {
    case 'accepted': {
      const { id: orderNo, outOrderId: outOrderNo, receivedAt: createTime, priceFen } = admission.order;
      const resultData = {
        status: 'ACCEPT',
        outOrderNo,
        orderNo,
        createTime,
        totalFee: priceFen ?? 0,
        ...echo,
      };
      return reply(RESULT.handled, 'success', resultData);
    }
    case 'refused':
      return reply(
        ['unknown-product', 'over-limit'].includes(admission.refusal)
          ? RESULT.noSuchProduct
          : RESULT.badParameter,
        describeReason({ code: admission.refusal }),
      );
    case 'conflict':
      return reply(RESULT.orderExists, 'outOrderNo is already used by an order with other content');
    case 'send-again':
      return reply(RESULT.sendAgain, 'the order could not be taken now; send it again');
  }
}

function reply(resultCode: number, resultMsg: string, resultData?: object): Reply {
  const isRequestsFault = resultCode > 0;
  return {
    problem: isRequestsFault ? resultMsg : undefined,
    ...jsonReply(200, { resultCode, resultMsg, resultData }),
  };
}

/** Integrations spell the product's field in two ways. */
function productIn(parameters: FormFields, { product }: OrderFields): string | undefined {
  return product === 'prodNo' && !parameters.prodNo
    ? (parameters.proNo ?? parameters.prodNo)
    : parameters[product];
}

function withAccountMasked(parameters: FormFields): FormFields {
  const accounts = Object.values(ORDER_FIELDS).map(({ account }) => account);
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [
      name,
      value && accounts.includes(name) ? maskAccount(value) : value,
    ]),
  );
}
