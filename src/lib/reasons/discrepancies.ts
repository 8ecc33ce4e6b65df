/** How the outside world contradicts the books. */
export const DISCREPANCIES = {
  'order-conflict': 'the order came again with other content: {content}',
  'late-success':
    'the order succeeded, but {platform} had not taken that by its time limit, and may have refunded the buyer',
  'now-failed': 'supplier {supplier} now says that request {requestId} failed, which was closed as charged',
  'not-made-good':
    'this order was to make good a reversed one, and failed; the buyer has nothing, so refund them',
  'now-charged':
    'supplier {supplier} now says that it charged request {requestId}, which was closed as not charged; {effect:reason}',
  'not-listed': 'no statement of {supplier} lists the request, which is {booking:reason} here',
  'listed-unsent': '{supplier} lists the request as {listing:reason}, and there is no record of sending it',
  'listed-and-charged':
    '{supplier} lists the request as {listing:reason}, and the order was charged by other means too',
  'listed-closed': '{supplier} lists the request as {listing:reason}, and it was closed as not charged here',
  'listed-otherwise': '{supplier} lists the request as {listing:reason}, and it is {booking:reason} here',
  'listed-repeatedly': '{supplier} lists the request as charged {charges:count} times',
  'listed-unclearly': '{supplier} lists the request as charged, with a refund of an unknown amount',
  'other-cost': '{supplier} lists {listedFen:yuan}, and reported {reportedFen:yuan} when it charged',
  'above-price': '{supplier} lists {listedFen:yuan}, for an order whose price is {worthFen:yuan}',
  'above-face-value': '{supplier} lists {listedFen:yuan}, for an order whose face value is {worthFen:yuan}',
} as const;

export const DISCREPANCIES_IN_CHINESE: Record<keyof typeof DISCREPANCIES, string> = {
  'order-conflict': '同一订单号再次下单且内容不同：{content}',
  'late-success': '订单已充值成功，但 {platform} 未在时限内收到结果，可能已向买家退款',
  'now-failed': '供应商 {supplier} 现称请求 {requestId} 失败，但该请求已按成功结算',
  'not-made-good': '冲正后重新充值的订单已失败，买家未到账，请给买家退款',
  'now-charged': '供应商 {supplier} 现称请求 {requestId} 已扣款，但该请求已按未充值结算；{effect:reason}',
  'not-listed': '{supplier} 的账单中没有该请求，我方{booking:reason}',
  'listed-unsent': '{supplier} 的账单显示{listing:reason}，我方没有发送记录',
  'listed-and-charged': '{supplier} 的账单显示{listing:reason}，而该订单另有一笔成功的充值',
  'listed-closed': '{supplier} 的账单显示{listing:reason}，我方记为未充值',
  'listed-otherwise': '{supplier} 的账单显示{listing:reason}，我方{booking:reason}',
  'listed-repeatedly': '{supplier} 的账单中该请求扣款 {charges:count} 次',
  'listed-unclearly': '{supplier} 的账单显示已扣款，另有一笔金额不明的退款',
  'other-cost': '{supplier} 的账单金额为 {listedFen:yuan}，充值时返回的是 {reportedFen:yuan}',
  'above-price': '{supplier} 的账单金额为 {listedFen:yuan}，而订单售价为 {worthFen:yuan}',
  'above-face-value': '{supplier} 的账单金额为 {listedFen:yuan}，而订单面值为 {worthFen:yuan}',
};

/** The parts of a discrepancy. */
export const CLAUSES = {
  'also-charged': 'it was CHARGED TWICE, since {by} charged it too',
  'also-reversed': 'the order is marked as reversed, so the buyer may have it twice',
  'also-refunded': 'the order failed, so the buyer is refunded',
  'also-open': 'the order is still being worked, so it may be charged twice',
  'booked-open': 'still open',
  'booked-reversed': 'booked as taken back',
  'booked-charged': 'booked as charged',
  charged: 'charged',
  failed: 'failed',
  pending: 'pending',
  'refund-only': 'refunded, with no charge',
  'refund-of-part': 'refunded, perhaps in part',
  'refund-unknown': 'charged, with a refund of an unknown amount',
  'refund-pending': 'charged, with a refund under way',
  'refund-above-charge': 'refunded by more than it was charged',
  'charged-and-failed': 'both charged and failed',
} as const;

export const CLAUSES_IN_CHINESE: Record<keyof typeof CLAUSES, string> = {
  'also-charged': '{by} 也已充值，造成重复扣款',
  'also-reversed': '订单已标记冲正，买家可能重复到账',
  'also-refunded': '订单已失败，买家已获退款',
  'also-open': '订单仍在处理，可能重复扣款',
  'booked-open': '尚无结果',
  'booked-reversed': '记为已冲正',
  'booked-charged': '记为已充值',
  charged: '已扣款',
  failed: '失败',
  pending: '处理中',
  'refund-only': '有退款而无扣款',
  'refund-of-part': '已退款（可能只是部分）',
  'refund-unknown': '已扣款，另有一笔金额不明的退款',
  'refund-pending': '已扣款，正在退款',
  'refund-above-charge': '退款多于扣款',
  'charged-and-failed': '既已扣款又已失败',
};
