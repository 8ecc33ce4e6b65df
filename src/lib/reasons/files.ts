// Why a file is refused, as far as that holds for any table.

export const FILES = {
  'in-file': '{name:field}: {cause:reason}',
  'at-line': 'line {line:count}: {cause:reason}',

  'no-such-file': 'there is no such file',
  'empty-file': 'it is empty',
  'file-too-large': 'the file is larger than 256 MiB',
  'archive-too-large': 'it unpacks to more than 256 MiB',
  'archive-damaged': 'it cannot be unpacked, and may be cut off: {detail}',
  'archive-locked': 'it is protected by a password; unpack it first',
  'archive-crowded': 'it holds more than {most:count} files; unpack it, and give the table alone',
  'archive-unsupported': 'it is a RAR or 7z archive, or an archive within another; unpack it first',
  'old-workbook': 'it is an old .xls or a password-protected workbook; save it as .xlsx or CSV',
  'open-document': 'it is an .ods file; save it as .xlsx or CSV',
  'markup-table':
    'it is a table in HTML or XML, whatever its name says; open it in Excel or WPS, and save it as .xlsx',
  'workbook-damaged': 'it cannot be read as an xlsx workbook: {detail}',
  'workbook-too-large': 'it unpacks to more than 64 MiB; save it as CSV',
  'not-text':
    'line {line:count} or a later one is not {encoding} text; the file is damaged, cut off, or in another encoding; save it as UTF-8',
  'open-quote': 'a quote is never closed, or the line is longer than 64 KiB',
  'stray-quote': 'a quote opens here, and takes in what look like further rows',

  'several-tables': 'several of its sheets or files hold such a table; put them into one',
  'no-header': 'no header has a column for {columns:reason}; {advice:reason}',
  'column-example': '{field:term} (such as {headers})',
  'column-or': '{column:reason}, or for {others:reason}',
  'check-file-or': 'check that it is the right file, or {advice:reason}',
  'rename-column': 'rename the column',
  'set-columns': 'set {setting}',
  'add-card-header': 'put a header above the codes',
  'repeated-column': 'two columns are called {header}',
  'column-unit': 'the column {header} is in {unit}; convert its amounts to yuan or fen',
  'table-unit': 'the table is in {unit}; convert its amounts to yuan or fen',
  'misshapen-row':
    'it has too few or too many cells; the file may be cut off, or a value with a comma may lack its quotes',
  'other-total': 'the total says {said:reason}, but the file has {found:reason}; the download may be cut off',
  'row-count': '{rows:count} rows',
  'sum-of-charges': '{amount} in charges',

  'cell-empty': '{field:term} is empty',
  'cell-not-a-name': '{field:term} is not one line of up to 128 characters',
  'cell-not-yuan': '{field:term} is "{text}", which is not an amount in yuan such as 49.80',
  'cell-not-fen': '{field:term} is "{text}", which is not a whole number of fen such as 4980',
  'cell-not-a-time': '{field:term} is "{text}"; it must have the year first, as in 2026-03-01 08:00:00',
  'cell-is': '{field:term} is {text}',
  'cell-damaged': '{field:term} is damaged',
  'id-as-number':
    '{cell:reason}: a spreadsheet took it for a number and changed its digits; use the file as it was downloaded, or export that column as text',
  'id-as-date':
    '{cell:reason}: a spreadsheet took it for a date; use the file as it was downloaded, or export that column as text',
  'id-as-error':
    '{cell:reason}: a spreadsheet shows that in place of a value; use the file as it was downloaded, or export that column as text',
  'ids-rounded':
    '{cell:reason}, and every number of over 15 digits ends in zeros: a spreadsheet lost their last digits; use the file as it was downloaded, or export that column as text',
} as const;

export const FILES_CHINESE: Record<keyof typeof FILES, string> = {
  'in-file': '{name:field}：{cause:reason}',
  'at-line': '第 {line:count} 行：{cause:reason}',

  'no-such-file': '文件不存在',
  'empty-file': '文件是空的',
  'file-too-large': '文件超过 256 MiB',
  'archive-too-large': '解压后超过 256 MiB',
  'archive-damaged': '无法解压，文件可能不完整：{detail}',
  'archive-locked': '压缩包有密码，请先解压',
  'archive-crowded': '压缩包内的文件超过 {most:count} 个，请解压后单独提交表格',
  'archive-unsupported': '这是 RAR、7z 或多层压缩包，请先解压',
  'old-workbook': '这是旧版 .xls 或有密码的工作簿，请另存为 .xlsx 或 CSV',
  'open-document': '这是 .ods 文件，请另存为 .xlsx 或 CSV',
  'markup-table': '这实际上是 HTML 或 XML 表格，请用 Excel 或 WPS 打开，另存为 .xlsx',
  'workbook-damaged': '无法作为 xlsx 工作簿读取：{detail}',
  'workbook-too-large': '工作簿展开后超过 64 MiB，请另存为 CSV',
  'not-text':
    '第 {line:count} 行或其后的内容不是 {encoding} 文本；文件已损坏、不完整或使用了其他编码；请另存为 UTF-8',
  'open-quote': '引号没有闭合，或该行超过 64 KiB',
  'stray-quote': '此处的引号把后面的若干行也包了进去',

  'several-tables': '多个工作表或文件中都有这样的表格，请合并为一个',
  'no-header': '表头中找不到{columns:reason}；{advice:reason}',
  'column-example': '“{field:term}”列（如 {headers}）',
  'column-or': '{column:reason}和{others:reason}',
  'check-file-or': '请确认没有选错文件；如果没有选错，{advice:reason}',
  'rename-column': '请修改列名',
  'set-columns': '请设置 {setting}',
  'add-card-header': '请在卡密上方加一行表头',
  'repeated-column': '有两列都叫“{header}”',
  'column-unit': '“{header}”列的单位是{unit}，请换算为元或分',
  'table-unit': '表格的金额单位是{unit}，请换算为元或分',
  'misshapen-row': '单元格过多或过少；文件可能不完整，或含逗号的值没有加引号',
  'other-total': '合计为 {said:reason}，而文件中实际为 {found:reason}；下载可能不完整',
  'row-count': '{rows:count} 笔',
  'sum-of-charges': '{amount}（扣款）',

  'cell-empty': '{field:term}为空',
  'cell-not-a-name': '{field:term}必须是不超过 128 个字符的单行文本',
  'cell-not-yuan': '{field:term}为“{text}”，不是以元为单位的金额（如 49.80）',
  'cell-not-fen': '{field:term}为“{text}”，不是以分为单位的整数（如 4980）',
  'cell-not-a-time': '{field:term}为“{text}”；年份必须在前，如 2026-03-01 08:00:00',
  'cell-is': '{field:term}为 {text}',
  'cell-damaged': '{field:term}已损坏',
  'id-as-number': '{cell:reason}：表格软件把它当作数字，改动了内容；请使用下载的原始文件，或将该列按文本导出',
  'id-as-date': '{cell:reason}：表格软件把它当成了日期；请使用下载的原始文件，或将该列按文本导出',
  'id-as-error':
    '{cell:reason}：这是表格软件的错误提示，不是实际的值；请使用下载的原始文件，或将该列按文本导出',
  'ids-rounded':
    '{cell:reason}，且所有超过 15 位的数字都以 0 结尾：表格软件丢掉了末几位；请使用下载的原始文件，或将该列按文本导出',
};

/** What the columns are called in these reasons. */
export const COLUMN_TERMS: Record<string, [english: string, chinese: string]> = {
  requestId: ['Request id', '请求号'],
  'the request id': ['Request id', '请求号'],
  outOrderId: ['Order number', '订单号'],
  'the order number': ['Order number', '订单号'],
  amountYuan: ['Amount', '金额'],
  'the amount': ['Amount', '金额'],
  status: ['Status', '状态'],
  product: ['Product', '商品'],
  account: ['Account', '账号'],
  receivedAt: ['Received at', '下单时间'],
  priceYuan: ['Price', '售价'],
  costYuan: ['Cost', '成本'],
  number: ['Card number', '卡号'],
  secret: ['Card secret', '卡密'],
};
