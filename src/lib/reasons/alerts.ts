/** What the alert webhook is told. */
export const ALERTS = {
  'alert-resolved': 'Resolved: {cause:reason}',
  'alert-withheld': '{key}. See [[`budan status`|the overview]].',
  'alert-database': 'Database: {cause:reason}',
  'alert-no-database': '{host} cannot use the database: {cause:phrase}',
  'alert-parked': 'Parked orders: {total:count} ({reasons:reason})',
  'alert-parked-messages': 'Parked messages: {total:count} ({reasons:reason})',
  'counted-messages': '{total:count} × {cause:reason}',
  'alert-breaker':
    'The circuit breaker of {destination} has opened, with {backlog:count} waiting: {cause:phrase}',
  'alert-old-orders':
    'Orders are growing old at {destination}: {backlog:count} waiting, the oldest for {ageMs:duration}',
  'alert-balance': 'The balance at {destination} is low: {balanceFen:yuan}',
  'alert-stock': 'The stock of {product} is low. Cards left: {total:count}',
  'alert-stock-doubt':
    'Cards of {product} are in doubt, and are not sold until they are released: {total:count}',
  'alert-discrepancies': 'Open discrepancies: {total:count}',
  'alert-deadline': 'Orders failed because their deadline passed: {total:count}',
  'alert-token-expiring':
    'The authorization of platform {platform} ends in {leftMs:duration}, and budan cannot extend it; authorize the application again',
  'alert-token-expired':
    'The authorization of platform {platform} has ended, so its callbacks wait; authorize the application again',
  'alert-token-unrenewed': 'The access token of platform {platform} could not be renewed: {cause:phrase}',
  'alert-failures':
    '{failures:count} of {requests:count} requests to {destination} were declined or got no clear answer in the last {windowMs:duration}',
} as const;

export const ALERTS_IN_CHINESE: Record<keyof typeof ALERTS, string> = {
  'alert-resolved': '已恢复：{cause:reason}',
  'alert-withheld': '{key}。详见[[ `budan status`|概览页]]。',
  'alert-database': '数据库：{cause:reason}',
  'alert-no-database': '{host} 无法使用数据库：{cause:phrase}',
  'alert-parked': '{total:count} 笔订单挂起：{reasons:reason}',
  'alert-parked-messages': '{total:count} 条消息挂起：{reasons:reason}',
  'counted-messages': '{total:count} 条，{cause:reason}',
  'alert-breaker': '{destination} 已熔断，{backlog:count} 条在等待：{cause:phrase}',
  'alert-old-orders': '{destination} 订单积压：{backlog:count} 笔在等待，最久的已等待 {ageMs:duration}',
  'alert-balance': '{destination} 余额不足：{balanceFen:yuan}',
  'alert-stock': '{product} 库存不足：剩余 {total:count} 张',
  'alert-stock-doubt': '{product} 有 {total:count} 张卡密存疑，人工确认前不会售出',
  'alert-discrepancies': '未关闭的差异：{total:count}',
  'alert-deadline': '因超时而失败的订单：{total:count}',
  'alert-token-expiring': '平台 {platform} 的授权将在 {leftMs:duration} 后到期，且无法自动续期，请重新授权',
  'alert-token-expired': '平台 {platform} 的授权已到期，回调暂时无法发送，请重新授权',
  'alert-token-unrenewed': '平台 {platform} 的访问令牌刷新失败：{cause:phrase}',
  'alert-failures':
    '最近 {windowMs:duration} 内，发往 {destination} 的 {requests:count} 个请求中有 {failures:count} 个被拒绝或结果不明',
};
