import type { Preview } from '../../domain/views/fields.js';
import type { MessageActionReport } from '../../domain/views/messages.js';
import type { OrderActionReport } from '../../domain/views/orders.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { post, type Query } from './api.js';
import { t } from './language.js';

export type Versions = Preview['versions'];

export interface Refusal {
  /** The row's id, or else what the service calls it. */
  name: string;
  refusal: Reason;
}

export interface Action {
  subject: 'orders' | 'messages';
  name: string;
  title: string;
  explanation: string;
  /** Which of the rows that match a filter it takes. */
  scope?: string;
  /** Resolves to how many were done, and why the others were not. */
  apply(versions: Versions, values: Query): Promise<{ done: number; refusals: Refusal[] }>;
}

const ONLY_PARKED = t(
  'It takes only those that are parked, unless you filter by state.',
  '未按状态筛选时，只处理已挂起的记录。',
);
const NOT_HELD = t(
  'Orders that an operator parked are left out; tick them to include them.',
  '人工挂起的订单不在其中，如需处理请逐条勾选。',
);
const UNFINISHED = t('It takes only unfinished orders. ', '只处理未完成的订单。') + NOT_HELD;

const SCOPES: Record<string, string | undefined> = {
  repush: UNFINISHED,
  cancel: UNFINISHED,
  park: t('It takes only orders that are unfinished and not yet parked.', '只处理未完成且尚未挂起的订单。'),
  resolve:
    t(
      'It takes only parked orders, and as charged only those that are with a supplier, unless you filter by status. An order that has a result can only be resolved as already told. ',
      '只处理已挂起的订单；登记为已充值时，若未按状态筛选，只处理充值中的订单。已有结果的订单只能登记为已通知。',
    ) + NOT_HELD,
  resend:
    ONLY_PARKED +
    t(' A call that succeeded or is at its cap is left out.', '已成功或已达重试上限的调用不在其中。'),
  discard: ONLY_PARKED,
  release: t('It takes only those that are unfinished.', '只处理未完成的记录。'),
};

export const RESOLUTIONS = [
  ['charged', t('The platform is told "succeeded".', '通知平台“成功”。')],
  [
    'not-charged',
    t('The order starts over, and is sent to a supplier afresh.', '订单重新开始，再次提交给供应商。'),
  ],
  ['failed', t('The platform is told "failed", and refunds the buyer.', '通知平台“失败”，买家将被退款。')],
  ['notified', t('You gave the platform the result yourself.', '你已自行把结果告知平台。')],
] as const;

export const ORDER_ACTIONS = [
  orderAction(
    'repush',
    t('Re-push', '重推'),
    t(
      'They are taken up now, and the parked get a fresh deadline and budgets.',
      '立即处理；已挂起的订单重置时限和重试次数。',
    ),
  ),
  orderAction(
    'park',
    t('Park', '挂起'),
    t('Work on them stops until they are re-pushed or resolved.', '停止自动处理，直到重推或人工处理。'),
  ),
  orderAction(
    'resolve',
    t('Resolve', '人工处理'),
    t('Find out from the supplier what happened, then say so.', '请先向供应商核实结果，再在此登记。'),
  ),
  orderAction(
    'cancel',
    t('Cancel and refund', '取消并退款'),
    t(
      'The platform is told "failed". An order that is with a supplier fails only if that request does, so do not refund it yet.',
      '通知平台“失败”。已提交供应商的订单，仅在该请求失败后才会取消，请勿提前退款。',
    ),
  ),
];

/** These take one order at a time. */
export const REVERSAL_ACTIONS = [
  orderAction(
    'reverse',
    t('Mark as reversed', '标记冲正'),
    t(
      'The supplier took the charge back. It is asked first, and must not say that the charge stands.',
      '供应商已撤销充值。系统会先查询供应商，若其仍答复已充值则拒绝。',
    ),
  ),
  orderAction(
    'unreverse',
    t('Not reversed after all', '撤销冲正标记'),
    t(
      'The mark was a mistake, and the charge stands. The supplier is asked first.',
      '标记有误，充值仍然有效。系统会先查询供应商。',
    ),
  ),
  orderAction(
    'charge-again',
    t('Charge again', '重新充值'),
    t(
      'One new order is made for the same account, and you pay for it.',
      '为同一账号新建一笔订单并再次扣款，仅限一次。',
    ),
  ),
  orderAction(
    'refund',
    t('Record a refund', '登记退款'),
    t(
      'Refund the buyer at the platform first. budan only records it.',
      '请先在平台给买家退款，这里只做登记。',
    ),
  ),
];

export function messageActions(areCalls: boolean): Action[] {
  return [
    areCalls
      ? messageAction(
          'resend',
          t('Re-push', '重推'),
          t(
            'Each call is made again by the app that owns it. Make sure that it did not go through the first time.',
            '由所属应用再次执行调用。请先确认上一次没有生效。',
          ),
        )
      : messageAction(
          'resend',
          t('Resend', '重发'),
          t('They are delivered again, with the same id and content.', '以相同的编号和内容再次投递。'),
        ),
    messageAction(
      'discard',
      t('Discard', '丢弃'),
      t('They are given up, and stay in the log.', '放弃投递，记录仍保留。'),
    ),
    messageAction(
      'release',
      t('Release', '解除绑定'),
      t(
        'Any instance may then have them, not only the one that they are tied to.',
        '解除与实例的绑定，任一实例均可处理。',
      ),
    ),
  ];
}

function orderAction(name: string, title: string, explanation: string): Action {
  const apply: Action['apply'] = async (versions, values) => {
    const { note, as, force, chargedElsewhere, notRefunded, acceptPrice } = values;
    const { done, orders } = await post<OrderActionReport>(`orders/${name}`, {
      orderId: Object.keys(versions),
      versions,
      note,
      as,
      force: force ? true : undefined,
      chargedElsewhere: chargedElsewhere ? true : undefined,
      notRefunded: notRefunded ? true : undefined,
      acceptPrice: acceptPrice ? true : undefined,
    });
    return {
      done,
      refusals: orders.flatMap(({ outOrderId, refusalCode: refusal }) =>
        refusal === undefined ? [] : { name: outOrderId, refusal },
      ),
    };
  };
  return { subject: 'orders', name, title, explanation, scope: SCOPES[name], apply };
}

function messageAction(name: string, title: string, explanation: string): Action {
  const apply: Action['apply'] = async (versions, { note, state }) => {
    const { done, refusals } = await post<MessageActionReport>(`messages/${name}`, {
      deliveryId: Object.keys(versions),
      versions,
      state,
      note: note === '' ? undefined : note,
    });
    return {
      done,
      refusals: refusals.map(({ id, deliveryId = id, refusalCode: refusal }) => ({
        name: deliveryId,
        refusal,
      })),
    };
  };
  return { subject: 'messages', name, title, explanation, scope: SCOPES[name], apply };
}
