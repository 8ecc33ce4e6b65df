// What is said of statements and bills: their differences, and why one is not taken.

export const STATEMENTS = {
  'listed-after-pruning':
    '{name} lists more money for a day whose statement is past its retention, so it cannot be compared with the earlier lines',
  'billed-unknown': "{platform}'s bills have {keptFen:yuan} for an order that never arrived here",
  'not-paid': 'the order succeeded, and no bill of {platform} pays for it',
  'paid-but-failed': 'the order failed, and {platform} has not refunded {keptFen:yuan} of it',
  'paid-but-reversed':
    'the order was reversed and recorded as refunded, and {platform} has not refunded {keptFen:yuan} of it',
  'refunded-after-charge': 'the order succeeded, and {platform} has refunded {refundedFen:yuan}',
  'refunded-while-open': '{platform} has refunded {refundedFen:yuan}, and the order may still be charged',
  'refunded-above-payment': '{platform} paid {paidFen:yuan}, and has refunded {refundedFen:yuan}',
  'paid-otherwise': '{platform} paid {paidFen:yuan}, for an order whose price is {priceFen:yuan}',

  days: '{firstDay} to {lastDay}',
  'day-in-future': '{day} has not come yet; today is {today}',
  'name-one-party': 'name either a supplier or a platform',
  'party-unknown': '{side:term} {name} is not configured and has no orders',
  'bill-settles-nothing': "only a supplier's statement can settle orders",
  'statement-overlaps':
    'an earlier statement covers {days:reason}; a file that replaces it must cover all of that',
  'statement-repeated':
    'this file is already the statement for {days:reason}; if that was a mistake, withdraw that one first',
  'statement-overtaken': 'another statement came meanwhile; look at it, and then try again',
  'statement-doubtful': '{findings:reason}. If it is the right file for these days, confirm it',
  'fetch-lacks-requests':
    'the list lacks {requests:count} of the charges that it had when this day was last fetched',
  'file-is-early': '{later:count} are of later days',
  'file-is-empty': 'the file lists no order',
  'file-is-unlike':
    'only {known:count} of {sampled:count} checked in the file are orders of {side:term} {name} on these days',
  'file-is-foreign': '{foreign:count} belong to another {side:term}',
  'file-would-replace':
    'it would replace the {lines:count} lines that are stored for {days:reason}, with the discrepancies that they show',
  'no-such-statement': 'no statement in force has the id {id}',

  'bill-columns': 'set platforms.{platform}.statement.columns',
  'bill-total-differs': 'the total says {said}, but the rows add up to {found}; the download may be cut off',
  'bill-lacks-totals': 'the totals that end such a bill are missing; the download may be cut off',
} as const;

export const STATEMENTS_IN_CHINESE: Record<keyof typeof STATEMENTS, string> = {
  'listed-after-pruning': '{name} 又列出了一笔金额，但当天的账单明细已过保留期，无法与之前的记录核对',
  'billed-unknown': '{platform} 的账单中有 {keptFen:yuan}，但我方从未收到该订单',
  'not-paid': '订单已成功，但 {platform} 的账单中没有这笔货款',
  'paid-but-failed': '订单已失败，但 {platform} 还有 {keptFen:yuan} 未退给买家',
  'paid-but-reversed': '订单已冲正并登记退款，但 {platform} 还有 {keptFen:yuan} 未退给买家',
  'refunded-after-charge': '订单已成功，但 {platform} 退款了 {refundedFen:yuan}',
  'refunded-while-open': '{platform} 已退款 {refundedFen:yuan}，而订单仍可能充值成功',
  'refunded-above-payment': '{platform} 入账 {paidFen:yuan}，却退款了 {refundedFen:yuan}',
  'paid-otherwise': '{platform} 入账 {paidFen:yuan}，订单售价为 {priceFen:yuan}',

  days: '{firstDay} 至 {lastDay}',
  'day-in-future': '{day} 还没有到，今天是 {today}',
  'name-one-party': '请指定一个供应商或一个平台',
  'party-unknown': '{side:term} {name} 不在配置中，也没有订单',
  'bill-settles-nothing': '只有供应商的账单才能用来处理订单',
  'statement-overlaps': '已有一份 {days:reason} 的账单；要替换它，新文件必须覆盖其全部日期',
  'statement-repeated': '该文件已是 {days:reason} 的账单；如果当时传错了，请先撤回那一份',
  'statement-overtaken': '刚刚有人提交了另一份账单；请先查看，再重试',
  'statement-doubtful': '{findings:reason}。如果文件和日期确实无误，请确认',
  'fetch-lacks-requests': '与上次获取时相比，列表少了当天的 {requests:count} 笔扣款',
  'file-is-early': '有 {later:count} 笔发生在这些日期之后',
  'file-is-empty': '文件中没有订单',
  'file-is-unlike':
    '抽查了文件中的 {sampled:count} 笔，只有 {known:count} 笔是{side:term} {name} 在这些日期的订单',
  'file-is-foreign': '有 {foreign:count} 笔属于其他{side:term}',
  'file-would-replace': '它会替换 {days:reason} 已有的 {lines:count} 行明细，以及由此发现的差异',
  'no-such-statement': '没有编号为 {id} 的有效账单',

  'bill-columns': '请设置 platforms.{platform}.statement.columns',
  'bill-total-differs': '合计为 {said}，但明细加起来是 {found}；文件可能没有下载完整',
  'bill-lacks-totals': '账单末尾缺少合计；文件可能没有下载完整',
};
