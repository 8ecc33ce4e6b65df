import { Phrasebook } from './phrasebook.js';

/** What Node and its libraries say. */
export const NETWORK_PHRASES = {
  'connect ECONNREFUSED {address}': '连接被拒绝（{address}）',
  ECONNREFUSED: '连接被拒绝',
  'connect ETIMEDOUT{address}': '连接超时{address}',
  ETIMEDOUT: '连接超时',
  'Connect Timeout Error{details}': '连接超时',
  'connect EHOSTUNREACH {address}': '主机不可达（{address}）',
  'connect ENETUNREACH {address}': '网络不可达（{address}）',
  'getaddrinfo {code} {host}': '无法解析域名 {host}',
  'read ECONNRESET': '连接被对方重置',
  'write ECONNRESET': '连接被对方重置',
  'write EPIPE': '连接已被对方关闭',
  'other side closed': '对方关闭了连接',
  'Client network socket disconnected before secure TLS connection was established': 'TLS 握手期间连接断开',
  'Response does not match the HTTP/1.1 protocol{details}': '应答不符合 HTTP 协议',
  'Response body length does not match content-length header': '应答不完整',
  'Proxy response ({status}) !== 200 when HTTP Tunneling': '代理拒绝转发（HTTP {status}）',
  'certificate has expired': '对方的证书已过期',
  'self-signed certificate{details}': '对方的证书是自签名的',
  'unable to verify the first certificate': '无法验证对方的证书',
  "Hostname/IP does not match certificate's altnames{details}": '对方的证书与域名不符',
  'database is locked': '数据库被锁定',
  'Connection lost: The server closed the connection.': '数据库服务器关闭了连接',
};

/** What budan says. A test holds each to the source. */
export const OWN_PHRASES = {
  // The HTTP client.
  'timed out': '超时',
  'the answer is longer than {bytes} bytes': '应答超过了 {bytes} 字节',
  'the answer cannot be read: {cause}': '无法读取应答：{cause}',

  // The engine.
  'the destination is no longer configured': '对方已不在配置中',
  'too little of the lease was left': '租约剩余时间不足',
  'the lease had ended': '租约已到期',
  'the lease ended without an answer': '租约到期时仍无应答',
  'the task was taken back': '任务已被收回',
  'the time for the call had passed': '已超过调用时限',
  'the commit of the claim was in doubt': '无法确认任务是否领取成功',
  'the worker thread ended, or was too busy': '工作线程已退出或过于繁忙',
  'the worker thread ended: {cause:phrase}': '工作线程已退出：{cause:phrase}',
  'it stopped responding': '失去响应',
  'the puller had left': '拉取方已断开',
  'budan is stopping': 'budan 正在停止',
  'the database is unavailable: {cause:phrase}': '数据库不可用：{cause:phrase}',
  'unknown error': '未知错误',

  // Suppliers.
  'the supplier was repointed': '供应商的账号或地址已变更',
  'the query gave no answer': '查询没有应答',
  'not a valid answer{answer}': '应答无效{answer}',
  'no rule matched{answer}': '没有匹配的应答规则{answer}',
  'the answer is about another request{answer}': '应答属于另一个请求{answer}',
  'the signature of the answer is wrong; is appSecret right?': '应答的签名有误，请检查 appSecret',
  'the order has an unknown state{answer}': '订单状态无法识别{answer}',
  'the answer holds no list of orders': '应答中没有订单列表',
  'the answer holds {count} orders with this id': '应答中有 {count} 笔订单使用该单号',
  'cancelled and refunded{answer}': '已取消并退款{answer}',
  'status {status}, with {amount} of {total} refunded{answer}':
    '状态为 {status}，金额 {total}，未全额退款{answer}',
  'there is no balance in {answer}': '应答中没有余额：{answer}',
  'there is no amount at {path} in {answer}': '应答的 {path} 处没有金额：{answer}',
  'there is no count at {path}': '应答的 {path} 处没有总数',
  'there is no list at {path}': '应答的 {path} 处没有列表',
  'the balance is not a whole number of fen': '余额不是以分为单位的整数',
  'not sent: {cause:phrase}': '未发出：{cause:phrase}',
  'the order has no {field}': '订单缺少 {field}',
  'the supplier has no field for data.{field}; map it under dataFields':
    '供应商没有与 data.{field} 对应的字段，请在 dataFields 中映射',
  'the header {name} must be printable ASCII': '请求头 {name} 只能包含可打印的 ASCII 字符',

  // Cards.
  '[withheld: it may hold card codes]': '［内容可能含有卡密，已隐去］',
  'its error is withheld: it may hold card codes': '错误信息可能含有卡密，已隐去',
  'too few cards are in stock': '卡密库存不足',
  'no cards were taken': '未取出卡密',
  'a card is malformed, or is listed twice': '有卡密格式有误或重复',
  'a card cannot be decrypted with appSecret': '有卡密无法用 appSecret 解密',
  'it has given {given} of {wanted} cards': '应发 {wanted} 张卡密，已发 {given} 张',
  '{count} of its cards are held already, in stock or for another request, and do not count':
    '其中 {count} 张卡密已在库存或其他请求中，不予计入',
  'its cards are not stored: {cause:phrase}': '卡密未能保存：{cause:phrase}',
  'its cards are not stored': '卡密未能保存',
  "only {stored} of the order's {wanted} cards are stored": '订单的 {wanted} 张卡密只保存了 {stored} 张',
  "cardKey does not open the order's cards": 'cardKey 无法解密该订单的卡密',
  'the cards cannot be sent without the setting aesKey': '未配置 aesKey，无法发送卡密',
  "JD cannot carry this order's cards, so deliver them by hand: {rule}":
    '该订单的卡号或卡密过长，或含有京东不支持的字符，请人工交付',

  // Platforms, apps and the alert webhook.
  'there is no valid access token': '没有有效的访问令牌',
  'there is no refresh token': '没有刷新令牌',
  'HTTP {status}, with no token that can be read': 'HTTP {status}，应答中没有可识别的令牌',
  'renewToken did not return a valid answer': 'renewToken 的返回值无效',
  'the token that was issued has already expired': '新签发的令牌已过期',
  'the module took too long': '模块执行超时',
  'app {app} has no webhook': '应用 {app} 没有推送地址',
  'the alert webhook did not take it: {cause:phrase}': '告警地址未接收：{cause:phrase}',
  'if this is a chat robot, set alerts.format: {answer}': '如果这是群机器人，请设置 alerts.format：{answer}',
  'this is a backup; see the runbook before you resume': '这是一份备份；恢复之前请先阅读运维手册',

  // These begin with a gap, so they come last.

  '{error}; the query after it: {answer:phrase}': '{error}；随后的查询：{answer:phrase}',
  '{vendor} reports that the top-up failed': '{vendor} 表示充值失败',
  '{field} is missing or wrong in {answer}': '应答缺少 {field} 或其值有误：{answer}',
  '{field} is missing or wrong': '应答缺少 {field} 或其值有误',
  '{field} is missing or malformed': '应答缺少 {field} 或其格式有误',
  '{field} cannot be written in {charset}': '{field} 无法用 {charset} 编码',
  '{field} cannot stand in a path': '{field} 不能用在网址路径中',
};

/** How the parts of one message are joined. */
const JOINTS = {
  'it has given {given} of {wanted} cards; {rest:phrase}':
    '应发 {wanted} 张卡密，已发 {given} 张；{rest:phrase}',
  'HTTP {status}, {summary:phrase} [withheld: it may hold card codes]':
    'HTTP {status}，{summary:phrase}［内容可能含有卡密，已隐去］',
  '{known:phrase} [withheld: it may hold card codes]': '{known:phrase}［内容可能含有卡密，已隐去］',
};

export const CALL_PHRASES = new Phrasebook({
  ...JOINTS,
  ...NETWORK_PHRASES,
  ...OWN_PHRASES,
  '{cause:phrase}: HTTP {answer}': '{cause:phrase}: HTTP {answer}',
});
