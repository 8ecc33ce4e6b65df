// Why a file is refused, as far as that holds for any table.

export const FILES = {
  'in-file': '{name}: {cause:reason}',
  'at-line': 'line {line:count}: {cause:reason}',
  'rename-column': 'rename the column',
  'set-columns': 'set {setting}',
  'add-card-header': 'put a header above the codes',
  'no-header': 'no header has a column for {columns:reason}; {advice:reason}',
  'column-example': '{field:term} (such as {headers})',
  'column-or': '{column:reason}, or for {others:reason}',
  'check-file-or': 'check that it is the right file, or {advice:reason}',
} as const;

export const FILES_CHINESE: Record<keyof typeof FILES, string> = {
  'in-file': '{name}：{cause:reason}',
  'at-line': '第 {line:count} 行：{cause:reason}',
  'rename-column': '请修改列名',
  'set-columns': '请设置 {setting}',
  'add-card-header': '请在卡密上方加一行表头',
  'no-header': '表头中找不到{columns:reason}；{advice:reason}',
  'column-example': '“{field:term}”列（如 {headers}）',
  'column-or': '{column:reason}和{others:reason}',
  'check-file-or': '请确认没有选错文件；如果没有选错，{advice:reason}',
};
