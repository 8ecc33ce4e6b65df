import { z } from 'zod';
import { oneOrMany, wholeNumber } from '../../lib/input/fields.js';
import { flag, keyword, section, text } from '../../lib/input/setting-fields.js';

export const words = (...defaults: string[]): z.ZodType<string[]> => oneOrMany(text).default(defaults);

export const commonStatementSettings = {
  /** Of amounts whose header and title name none. */
  unit: keyword('yuan', 'fen').default('yuan'),
  holdDays: wholeNumber(0, 365).default(2),
};

/** How one supplier writes its statements. */
export const statementSettings = section(
  z.strictObject({
    columns: section(
      z.strictObject({
        requestId: words(
          'requestId',
          '商户订单号',
          '商户单号',
          '商家订单号',
          '外部订单号',
          '用户订单号',
          '请求号',
          'merchant order id',
          'merchant order no',
          'out order no',
          'out trade no',
          'uorderid',
          'order id',
          'order no',
          '订单号',
        ),
        amountYuan: words(
          'amountYuan',
          '扣款金额',
          '结算金额',
          '实付金额',
          '消费金额',
          'cost',
          'costYuan',
          '金额',
          'amount',
          '交易金额',
          '订单金额',
        ),
        type: words('type', '交易类型', '业务类型', '账务类型', '类型', 'transaction type'),
        // Beside the status of the top-up, that of the order may speak only of its payment.
        status: words(
          '充值状态',
          '充值结果',
          'status',
          '状态',
          '订单状态',
          '交易状态',
          'state',
          'result',
          '结果',
        ),
      }),
    ),
    statuses: section(
      z.strictObject({
        charged: words(
          '成功',
          '充值成功',
          '交易成功',
          '已充值',
          'charged',
          'success',
          'succeeded',
          'successful',
        ),
        failed: words(
          '失败',
          '充值失败',
          '交易失败',
          '已退款',
          '退款',
          '退款成功',
          '已冲正',
          '冲正',
          '已撤销',
          'failed',
          'failure',
          'fail',
          'declined',
          'refunded',
          'refund',
          'reversed',
        ),
        pending: words('处理中', '充值中', 'pending', 'processing'),
      }),
    ),
    /** Unset, it is false, and a file that looks otherwise is refused. */
    negativeCharges: flag.optional(),
    ...commonStatementSettings,
  }),
);
export type StatementSettings = z.output<typeof statementSettings>;
