/** Why a request of the admin API, or the command that stands for it, was turned down. */
export const REQUESTS = {
  'invalid-input': '{problems:reason}',
  'invalid-field': '{field:field} {problem:rule}',
  'unknown-field': '{field} is not a known name',
  'not-json': 'not valid JSON[[: {cause}]]',
  'not-an-object': 'the body must be a JSON object',
  'nested-too-deep': 'JSON is nested deeper than {levels:count} levels',
  'query-for-body': 'parameters go in the body, as JSON, not in the query string',
  'body-too-large': 'the body is larger than {bytes:count} bytes',
  'bad-request': '{cause}',
  'read-only': 'operator {name} may only read',
  'no-such-path': 'there is nothing at this path',
  'no-such-job': 'there is no such job; the jobs are {jobs}',
  'database-unavailable': 'the database is unavailable; try again',
  'request-failed': 'the request failed; the log says why',
  'work-stopped': 'work on the database is stopped; [[`budan status`|the banner]] says why',

  'not-configured': '{party:term} {name} is not configured',
  'unknown-party': '{party:term} {name} is not configured and has no {subject:term}s',
  'none-named': 'there is no {subject:term} {name}',
  'time-range-reversed': 'the time range ends before it starts',
  'hold-needs-note': "give an operator's hold by its text, with the note",
  'no-order-filter': 'give order numbers, or a filter such as a supplier or parked',
  'only-named-orders': '{action:term} takes only orders that are named, not a filter',
  'price-needs-names': 'a price is accepted only for orders that are named, not by a filter',
  'too-many-orders': 'more than {most:count} orders match; narrow the filter, by time for instance',
  'order-at-two-platforms':
    '{first} and {second} both have an order {outOrderId}; give [[--platform|the platform]]',
  'no-message-filter': 'give message ids, or a filter such as [[--app or --state|an app or a state]]',
  'no-instance-given': 'give message ids, or the [[--]]instance that is gone',
  'message-of-two-senders': '{first} and {second} both sent a message {id}; give [[--from|the sender]]',
  'message-to-two-apps': 'message {id} went to {first} and to {second}; give [[--app|the app]]',

  'pause-ends-in-past': '[[until|the end]] must be in the future',
  'pause-has-no-end': '{actor} has paused {destination:party} with no end; resume that first',
  'all-is-paused':
    'everything is paused; [[end that with `budan resume --all --keep-others`|resume that first]]',
  'no-pause-target': 'give [[one of --supplier, --platform, --app and --all|one supplier, platform or app]]',
  'part-needs-supplier': 'a carrier, a province or a product goes only with a supplier',
  'destination-unknown': '{destination:party} is not configured',

  'test-needs-charge':
    'a test order is paid for like any other, so it is made only [[with charge|if you confirm that]]',
  'test-incomplete': 'a test order needs a supplier, a product and an account',
  'test-unfillable': 'products.{product}.{problem}',
  'test-supplier-paused': 'supplier {supplier} is paused; resume it first',

  'no-card-key': 'cardKey is not set',
  'card-key-missing':
    'cardKey does not open {total:count} of the stored cards. List the key that encrypted them under cardKey[[; if it is lost for good, run `budan cards rekey --key-is-lost`]]',
  'not-stocked': '{product} is not a product with a supplier of type stock; those are {stocked}',
  'none-stocked': '{product} is not a product with a supplier of type stock; there is none',
  'cost-above-price':
    'the cost is above the priceYuan of {product}, so each card would sell at a loss; correct one of them, or set allowLoss on the product',

  'staging-interrupted': 'it was interrupted, and nothing is stored',
  'reconciling-interrupted': 'it was interrupted; give the same file again to finish',
  'import-interrupted': 'it was interrupted; import the same file again to finish',
} as const;

export const REQUESTS_IN_CHINESE: Record<keyof typeof REQUESTS, string> = {
  'invalid-input': '{problems:reason}',
  'invalid-field': '“{field:field}”{problem:rule}',
  'unknown-field': '没有名为“{field}”的参数',
  'not-json': '不是有效的 JSON[[：{cause}]]',
  'not-an-object': '请求内容须为 JSON 对象',
  'nested-too-deep': 'JSON 的嵌套超过了 {levels:count} 层',
  'query-for-body': '参数须以 JSON 放在请求体中，不能放在网址中',
  'body-too-large': '请求内容超过了 {bytes:count} 字节',
  'bad-request': '请求格式有误[[：{cause}]]',
  'read-only': '操作员 {name} 只有查看权限',
  'no-such-path': '没有该地址',
  'no-such-job': '没有该任务；现有任务：{jobs}',
  'database-unavailable': '数据库暂时不可用，请重试',
  'request-failed': '请求失败，原因见服务日志',
  'work-stopped': '数据库已停用，原因见[[ `budan status`|页面顶部的提示]]',

  'not-configured': '{party:term} {name} 未配置',
  'unknown-party': '{party:term} {name} 未配置，也没有它的{subject:term}',
  'none-named': '没有{subject:term} {name}',
  'time-range-reversed': '结束时间早于开始时间',
  'hold-needs-note': '按人工挂起筛选时，须给出含备注的完整原因',
  'no-order-filter': '请指定订单号，或设置供应商、已挂起等筛选条件',
  'only-named-orders': '“{action:term}”须逐笔指定订单，不能按筛选条件处理',
  'price-needs-names': '接受价格须逐笔指定订单，不能按筛选条件处理',
  'too-many-orders': '符合条件的订单超过 {most:count} 笔；请按时间等条件缩小范围',
  'order-at-two-platforms': '{first} 和 {second} 都有订单 {outOrderId}；请指定平台[[（--platform）]]',
  'no-message-filter': '请指定消息，或设置应用、状态等筛选条件[[（--app、--state）]]',
  'no-instance-given': '请指定消息，或已下线的实例[[（--instance）]]',
  'message-of-two-senders': '{first} 和 {second} 都发送过消息 {id}；请指定发送方[[（--from）]]',
  'message-to-two-apps': '消息 {id} 同时发给了 {first} 和 {second}；请指定应用[[（--app）]]',

  'pause-ends-in-past': '自动恢复时间须晚于当前时间',
  'pause-has-no-end': '{actor} 已无限期暂停{destination:party}；请先恢复',
  'all-is-paused': '目前处于全部暂停状态，请先解除[[（`budan resume --all --keep-others`）]]',
  'no-pause-target': '请指定一个供应商、平台或应用[[（--supplier、--platform、--app 或 --all）]]',
  'part-needs-supplier': '只有供应商才能按运营商、省份或商品暂停',
  'destination-unknown': '{destination:party} 未配置',

  'test-needs-charge': '测试订单同样会扣款，须确认后才能下单',
  'test-incomplete': '测试订单须指定供应商、商品和账号',
  'test-unfillable':
    '按商品 {product} 的配置，该供应商无法供货；请检查其面值、供应商商品编码和交付方式[[：{problem}]]',
  'test-supplier-paused': '供应商 {supplier} 已暂停，请先恢复',

  'no-card-key': '未配置 cardKey',
  'card-key-missing':
    '有 {total:count} 张卡密无法用 cardKey 解密，请把加密它们的密钥加入 cardKey[[；如密钥已永久丢失，请运行 `budan cards rekey --key-is-lost`]]',
  'not-stocked': '{product} 不是由自有库存供货的商品；可选：{stocked}',
  'none-stocked': '{product} 不是由自有库存供货的商品，目前也没有这类商品',
  'cost-above-price':
    '成本高于 {product} 的售价，每张卡密都会亏本；请更正成本或售价，或为该商品设置 allowLoss',

  'staging-interrupted': '操作已中断，未保存任何内容',
  'reconciling-interrupted': '对账已中断；请重新上传同一文件以完成对账',
  'import-interrupted': '导入已中断；请重新导入同一文件以完成导入',
};
