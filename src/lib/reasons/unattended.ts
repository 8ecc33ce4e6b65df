// What comes of watching a supplier's balance, and of fetching its list of orders.

export const UNATTENDED = {
  'balance-shortfall':
    'the balance at {supplier} is {balanceFen:yuan}, which is {shortfallFen:yuan} less than our requests can explain',
  'balance-unwatched': 'watchBalance is off for this account',
  'balance-untrusted': 'the database is stopped, or is waiting to be vouched for',
  'balance-overtaken': 'another check read this account at the same time',
  'balance-first-reading': 'there is no earlier reading to compare it with',
  'balance-cost-unknown': 'an order has no cost, price or face value; give its product one',

  'cannot-list': 'supplier {supplier} cannot list its orders, so its statement must be a file',
  'fetch-failed':
    'could not fetch {day} from {supplier}, so nothing was stored. Page {page:count}: {cause:reason}',
  'list-repeats':
    'it has only rows of earlier pages; the supplier may be ignoring the page that is asked for',
  'list-breaks-off': 'it is empty, although the supplier counts more',
  'list-lacks-day': 'the list is empty, or does not reach back to that day',
  'list-too-long': 'the list is longer than the {pages:count} pages that budan reads',
  'list-row-unclear': 'the result or the cost of {requestId} cannot be read',
  'fetch-interrupted': 'budan was stopped or reloaded',
  'fetch-one-day': 'a fetch is for one day of one supplier',
  'fetch-overtaken':
    'a person gave or withdrew a statement for {day} meanwhile, so the fetched one was not stored',
} as const;

export const UNATTENDED_IN_CHINESE: Record<keyof typeof UNATTENDED, string> = {
  'balance-shortfall': '{supplier} 的余额为 {balanceFen:yuan}，扣除我方请求后仍少 {shortfallFen:yuan}',
  'balance-unwatched': '该账户已关闭余额核对（watchBalance）',
  'balance-untrusted': '数据库已停用，或尚待确认',
  'balance-overtaken': '另一次检查同时读取了该账户',
  'balance-first-reading': '没有可供比较的上一次余额',
  'balance-cost-unknown': '有订单没有成本、售价和面值，请为其商品设置其中一项',

  'cannot-list': '供应商 {supplier} 不支持拉取订单列表，请上传账单文件',
  'fetch-failed': '未能从 {supplier} 拉取 {day} 的账单，未保存任何内容。第 {page:count} 页：{cause:reason}',
  'list-repeats': '本页全是之前各页的记录，供应商可能忽略了页码',
  'list-breaks-off': '本页为空，但供应商给出的总数表明还有记录',
  'list-lacks-day': '列表为空，或查不到那么早的订单',
  'list-too-long': '列表超过了 {pages:count} 页的读取上限',
  'list-row-unclear': '无法识别 {requestId} 的结果或金额',
  'fetch-interrupted': 'budan 已停止或重新加载了配置',
  'fetch-one-day': '每次只能拉取一个供应商一天的账单',
  'fetch-overtaken': '期间有人上传或撤回了 {day} 的账单，拉取的账单未保存',
};
