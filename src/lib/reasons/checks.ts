/** What `budan check` finds. */
export const CHECKS = {
  'is-valid': 'is valid',
  'is-usable': 'can be used',
  'has-balance': 'the credentials work, and the balance is {balanceFen:yuan}',
  'cannot-tell-balance': 'supplier {supplier} is not configured, or cannot tell its balance',
  'no-balance-given': 'the balance could not be read: {cause:phrase}',
  'query-works': 'a query for a made-up order was answered "not found"',
  'query-unread':
    'a query for a made-up order was not read as "not found". Check the address, the credentials and the signature first. Map the answer to not-found only if the vendor documents it as "no such order": {cause:phrase}',
  'query-misread':
    'a query for a made-up order was read as {answer:term}. The same reading could lose a real order, so it must be not-found',
  'nothing-to-ask': 'it has no call that can be made without an order',
  'not-reached':
    'it could not be reached, so its credentials are untried. Check the address and the network: {cause:phrase}',
  'credentials-work': 'the credentials work',
  'credentials-fail': 'the credentials were not accepted: {cause:phrase}',
  'holds-token': 'budan holds an access token that has not expired',
  'test-alert': 'This is a test alert from {host}.',
  'alert-sent': 'the test alert was taken',
  'alert-refused': 'the test alert was not taken: {cause:phrase}',
  'no-alerts': 'alerts.webhookUrl is not configured',
  'test-charged': 'it was charged',
  'test-failed': 'it was not charged',
  'test-declined': 'the supplier declined it',
  'test-not-made': "it was not made, since the supplier's check failed",
  'test-unconfirmed':
    'the answer to the charge was read as charged, but a query did not confirm it. If that answer only means "accepted", map it to pending: {cause:phrase}',
  'test-open': 'it has no result yet. The service goes on with it, so do not make it again',
  'test-parked': 'it is parked, and may have been charged: {cause:reason}',
} as const;

export const CHECKS_IN_CHINESE: Record<keyof typeof CHECKS, string> = {
  'is-valid': '有效',
  'is-usable': '可以使用',
  'has-balance': '凭证有效，余额 {balanceFen:yuan}',
  'cannot-tell-balance': '供应商 {supplier} 未配置，或不支持查询余额',
  'no-balance-given': '无法读取余额：{cause:phrase}',
  'query-works': '查询一个虚构的订单号，应答为“订单不存在”',
  'query-unread':
    '查询一个虚构的订单号，应答未被识别为“订单不存在”。请先检查地址、凭证和签名；只有供应商文档写明该应答表示“订单不存在”，才可映射为 not-found：{cause:phrase}',
  'query-misread':
    '查询一个虚构的订单号，应答被识别为“{answer:term}”。真实订单也会被同样误判，应映射为 not-found',
  'nothing-to-ask': '没有可供验证的接口',
  'not-reached': '无法连通对方，凭证尚未验证。请检查地址和网络：{cause:phrase}',
  'credentials-work': '凭证有效',
  'credentials-fail': '凭证未通过：{cause:phrase}',
  'holds-token': '已持有未过期的访问令牌',
  'test-alert': '这是来自 {host} 的测试告警。',
  'alert-sent': '测试告警已送达',
  'alert-refused': '测试告警未送达：{cause:phrase}',
  'no-alerts': '未配置 alerts.webhookUrl',
  'test-charged': '已充值',
  'test-failed': '未充值',
  'test-declined': '供应商拒绝了该订单',
  'test-not-made': '供应商检查未通过，没有下单',
  'test-unconfirmed':
    '下单的应答被识别为已充值，但查询未能证实。如果该应答只表示“已受理”，请映射为 pending：{cause:phrase}',
  'test-open': '尚无结果。服务会继续处理，请勿重复下单',
  'test-parked': '已挂起，可能已经充值：{cause:reason}',
};
