// What JD's game-card platform is told about an order. The order's kind decides the form, whichever URL was asked.
import iconv from 'iconv-lite';
import type { Card } from '../../domain/orders/card.js';
import type { Refusal } from '../../domain/orders/order.js';
import { stateForPlatform } from '../../domain/orders/reversal.js';
import type { OrderState } from '../../domain/orders/status.js';
import { jsonReply, type Reply } from '../../lib/http/inbound.js';
import { describeReason } from '../../lib/reasons/reason.js';
import { cardInfosOf } from './jd-cards.js';
import type { JdVerdict } from './jd.js';

export const OK = '100';
/** JD asks again after these. Any other code refunds the buyer. */
export const RETRY = { badSignature: '106', systemError: '999' };
const FINAL = { badParameter: '104', brandRefused: '123' };
const REFUSAL_CODES: Record<Refusal, string> = {
  'unknown-order': '101',
  malformed: FINAL.badParameter,
  quantity: FINAL.badParameter,
  'unknown-product': '107',
  'over-limit': '107',
  price: '111',
};
export const ORDER_STATUS: Record<OrderState, string> = { succeeded: '0', processing: '1', failed: '2' };

const FAILED = jsonReply(200, { retCode: FINAL.brandRefused, retMessage: 'the order failed' });
/** JD lists no "in progress" for a query about cards. */
const CARDS_NOT_READY = jsonReply(200, { retCode: RETRY.systemError, retMessage: 'in progress; ask again' });

export function answerToOrder(verdict: JdVerdict): Reply {
  return answer(verdict, (state, isForCards) => {
    if (!isForCards) return success({ orderStatus: ORDER_STATUS[state] });
    if (verdict.cards) return delivery(verdict.cards);
    // With no data, it says that the cards follow.
    return state === 'failed' ? FAILED : success();
  });
}

export function answerToQuery(verdict: JdVerdict): Reply {
  return answer(verdict, (state, isForCards) => {
    const status = { orderStatus: ORDER_STATUS[state] };
    if (!isForCards) return state === 'failed' ? FAILED : success(status);
    if (verdict.cards) return delivery(verdict.cards, status);
    return state === 'failed' ? success(status) : CARDS_NOT_READY;
  });
}

export function reply(retCode: string, problem: string): Reply {
  return { ...jsonReply(200, { retCode, retMessage: problem }), problem };
}

export function encodeData(data: object): string {
  return iconv.encode(JSON.stringify(data), 'gbk').toString('base64');
}

function answer(
  { order, problem }: JdVerdict,
  ofTakenOrder: (state: OrderState, isForCards: boolean) => Reply,
): Reply {
  if (!order) return reply(RETRY.systemError, problem);
  const { refusal, deliversCards = false } = order.terms;
  if (refusal) return reply(REFUSAL_CODES[refusal], problem ?? describeReason({ code: refusal }));
  return ofTakenOrder(stateForPlatform(order), deliversCards);
}

function delivery(cards: Card[], status?: object): Reply {
  const { value: cardinfos, problem } = cardInfosOf(cards);
  return problem === undefined ? success({ ...status, cardinfos }) : reply(RETRY.systemError, problem);
}

function success(data?: object): Reply {
  return jsonReply(200, { retCode: OK, retMessage: 'success', data: data && encodeData(data) });
}
