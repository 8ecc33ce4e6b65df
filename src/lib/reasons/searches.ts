// What comes of searching orders and messages.

export const SEARCHES = {
  'search-too-wide':
    'this search reads at most {rows:count} records at a time, which reach back to {since}; search from then, and the time before that separately',
  'filtered-out': 'it is left out by the other filters',
} as const;

export const SEARCHES_IN_CHINESE: Record<keyof typeof SEARCHES, string> = {
  'search-too-wide': '这类查询每次最多检索 {rows:count} 条记录，只能查到 {since}；请以此为界，分两段时间查询',
  'filtered-out': '不符合其他筛选条件',
};
