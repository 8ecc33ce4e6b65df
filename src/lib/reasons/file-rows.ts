// Why the rows of a supplier's statement, of old orders or of card codes are refused.

export const FILE_ROWS = {
  'row-without-status': 'it has no status, and is not a totals line',
  'unlisted-status': 'the status "{word}" is not known; list it under the supplier\'s statement.statuses',
  'mostly-positive':
    'most amounts are positive, which {setting} makes refunds, and no statement has their charges; remove that setting, or give the file with the charges first',
  'mostly-negative':
    'most amounts are negative, as refunds are, and no statement has their charges; if they are charges, set {setting} to true; if they are refunds, give the file with the charges first, or set it to false',

  'import-blank-status': 'the status must not be blank',
  'import-bad-status': 'the status must be one of {names}, not {word}',
  'import-jd-status':
    "the status {word} is one of JD's codes, and {platform} is not a JD platform; write the status by name",
  'import-bad-quantity': 'quantity must be a whole number from 1 to 10000',
  'import-future': 'receivedAt is {text}, which is in the future',
  'import-no-platform': 'it names no platform; give [[--platform|one]]',
  'import-other-platform': 'its platform is {platform}, and [[--platform|the form]] says {given}',
  'import-unknown-platform': 'platform {platform} is not configured',
  'import-incomplete': 'an unfinished order needs its product, account and quantity',
  'import-unknown-product': 'product {product} is not configured, and this order may yet have to be charged',
  'import-two-statuses': 'order {outOrderId} is {status:term} here, and {earlier:term} further up',

  'card-file-too-long': 'it has more than {most:count} cards; split it',
  'card-file-empty': 'it has no cards below its header',
  'card-misshapen': 'it has too few or too many cells; if it is a remark or a total, delete it',
  'card-remark': '{field:term} looks like a remark or a total; delete that line',
  'card-secret-characters': 'secret has a character that is not printable ASCII, which a platform may refuse',
  'card-number-characters':
    'number may hold only ASCII letters, digits, "-" and "_", or a platform may refuse it',
  'card-code-too-long': '{field:term} is longer than {most:count} characters',
  'card-code-broken': '{field:term} is not one line',
  'card-lost-zeros':
    '{field:term} has fewer digits than most, and none begins with 0: a spreadsheet dropped leading zeros; use the file as it was downloaded, or import the short ones from a file of their own',
  'card-bad-expiry':
    'expiresAt must be empty, or a day with the year first and no time zone, as in 2030-03-01',
  'card-lines-repeat': '{lines:reason}; nothing was changed',
  'card-lines-held': 'these cards are already in stock, sold or removed: {lines:reason}; nothing was changed',
  'line-repeats': 'line {line:count} repeats line {first:count}',
  'line-number': 'line {line:count}',
  'line-list': '{first:reason}, {rest:reason}',
  'more-lines': '{lines:reason} and {more:count} more',
} as const;

export const FILE_ROWS_CHINESE: Record<keyof typeof FILE_ROWS, string> = {
  'row-without-status': '该行没有状态，也不是合计行',
  'unlisted-status': '无法识别状态“{word}”，请将其加入该供应商的 statement.statuses',
  'mostly-positive':
    '多数金额为正数，按 {setting} 会被视为退款，但任何账单中都没有对应的扣款；请删除该设置，或先提交含扣款的账单',
  'mostly-negative':
    '多数金额为负数，像是退款，但任何账单中都没有对应的扣款；如果是扣款，请将 {setting} 设为 true；如果是退款，请先提交含扣款的账单，或将其设为 false',

  'import-blank-status': '状态不能为空',
  'import-bad-status': '状态必须是 {names} 之一，不能是“{word}”',
  'import-jd-status': '状态 {word} 是京东的状态码，而 {platform} 不是京东平台；请填写状态名称',
  'import-bad-quantity': '数量必须是 1 到 10000 的整数',
  'import-future': '下单时间为 {text}，晚于当前时间',
  'import-no-platform': '该行没有平台，请指定平台',
  'import-other-platform': '该行的平台是 {platform}，而指定的平台是 {given}',
  'import-unknown-platform': '平台 {platform} 未配置',
  'import-incomplete': '未完成的订单必须有商品、账号和数量',
  'import-unknown-product': '商品 {product} 未配置，而该订单可能还需要充值',
  'import-two-statuses': '订单 {outOrderId} 在此处为“{status:term}”，在前面为“{earlier:term}”',

  'card-file-too-long': '卡密超过 {most:count} 张，请拆分文件',
  'card-file-empty': '表头下面没有卡密',
  'card-misshapen': '单元格过多或过少；如果是备注或合计，请删除该行',
  'card-remark': '{field:term}像是备注或合计，请删除该行',
  'card-secret-characters': '卡密含有可打印 ASCII 以外的字符，平台可能拒收',
  'card-number-characters': '卡号只能包含英文字母、数字、“-”和“_”，否则平台可能拒收',
  'card-code-too-long': '{field:term}超过 {most:count} 个字符',
  'card-code-broken': '{field:term}不是单行文本',
  'card-lost-zeros':
    '{field:term}的位数比多数行少，且没有一个以 0 开头：表格软件去掉了开头的 0；请使用下载的原始文件，或将较短的卡单独导入',
  'card-bad-expiry': '有效期必须留空，或是年份在前、不带时区的日期，如 2030-03-01',
  'card-lines-repeat': '{lines:reason}；未做任何更改',
  'card-lines-held': '这些卡已在库、已售出或已移除：{lines:reason}；未做任何更改',
  'line-repeats': '第 {line:count} 行与第 {first:count} 行重复',
  'line-number': '第 {line:count} 行',
  'line-list': '{first:reason}、{rest:reason}',
  'more-lines': '{lines:reason}，另有 {more:count} 行',
};
