/** Why an action was not carried out. */
export const REFUSALS = {
  'no-such': 'there is no such {subject:term}',
  finished: 'it is finished',
  'not-parked': 'it is not parked',
  'in-flight': 'a call is in flight',
  'being-delivered': 'it is being delivered',
  'other-state': 'it is in another state',
  ended: 'it is {ending:term}; only a resend that names this state takes it',
  'no-instance': 'it is tied to no instance',
  'not-seen': 'it is not among the versions that were seen; look at it again',
  stale: 'it changed in the meantime: {change:reason}; look at it again',
  interrupted: '{cause:phrase}; look at it again',
  'already-held': 'an operator has already parked it',
  'held-from-filter': 'it was {hold:reason}; a filter does not take it, so name it',
  'held-by-colleague': 'it was {hold:reason}; ask them, and then resolve it as failed',
  'resolve-instead': 'a request may be at its supplier; resolve it instead',
  'has-result': 'it is already {status:term}',
  'result-is-fixed':
    'it is already {status:term}, and the platform may have heard so; re-push it, or resolve it as notified',
  'has-no-result': 'it is {status:term}, so there is no result to have told the platform',
  'supplier-not-asked': 'the supplier could not be asked just now; try again',
  'supplier-says': 'supplier {supplier} says that it is {answer:term}',
  'supplier-said':
    'supplier {supplier} said earlier that it is {answer:term}, and has not taken that back; [[--force overrules it|to overrule it, tick "Overrule"]]',
  'quiet-period': 'the request may still arrive at the supplier; quietPeriod ends in {leftMs:duration}',
  'import-disagrees':
    'an imported file lists it as {result:term}; resolve it as {as:term}, or [[overrule that (--force)|tick "Overrule"]]',
  'confirm-elsewhere':
    'no supplier took it; if it was topped up by other means, [[confirm so (--charged-elsewhere)|tick "Include orders that no supplier took"]]',
  'confirm-price':
    'it pays less than half of the listed price; cancel it, or [[name it and accept that (--accept-price)|re-push it and tick "Accept the price"]]',
  'confirm-loss':
    'it could be filled only at a loss; cancel it, or [[name it and accept that (--accept-price)|re-push it and tick "Accept the price"]]',
  'confirm-reversal-not-refunded':
    'the platform may have heard of the reversal; check that it has not refunded the buyer, and confirm so[[ (--not-refunded)]]',
  'confirm-late-not-refunded':
    "the platform's time limit may have passed; check that it has not refunded the buyer, and confirm so[[ (--not-refunded)]]",
  'confirm-no-forgotten-remedy':
    'the database may have forgotten a new charge or a refund for it; check with the supplier and the platform that there was none, and confirm so[[ (--not-refunded)]]',
  'not-charged': 'it is {status:term}, so there is no charge to take back',
  'already-reversed': 'it is already marked as reversed',
  'confirm-taken-back':
    'the supplier does not confirm the reversal; check that the buyer has neither the goods nor a refund, and confirm so[[ (--not-refunded)]]',
  'reversal-confirmed': 'its supplier has confirmed the reversal',
  'reversal-acted-on': 'the reversal has had a remedy, or has been passed on to the platform',
  unreverse: 'marked as not reversed after all',
  'not-reversed': 'it is not reversed',
  'already-refunded': 'a refund is already recorded',
  'already-charged-again': 'it has been charged again, as order {outOrderId}',
  'remedy-instead': 'its charge was taken back; charge it again, or record a refund',
  'cards-need-callback': 'new cards could not reach the buyer without a callback; record a refund',
  'awaits-no-cards': 'it has no open request at a supplier that owes it cards',
  'has-its-cards': 'it has its cards already, and its platform may have been given them',
  'wrong-card-count':
    'the file must hold all of its cards, which are {quantity:count}, and holds {total:count}',
  'needs-cards': 'an order for cards cannot succeed without them',
  'confirm-no-refund':
    'it is in doubt; check with the platform that it was not refunded, and [[confirm so (--not-refunded)|tick "Include orders in doubt"]]',
  'doubt-remains': 'it is in doubt, and may have been charged; resolve it instead',
  'doubt-passing': 'the other nodes have yet to vouch for the database; try again',
  'doubt-quiet-period':
    'a request that the database has forgotten may still arrive; quietPeriod ends in {leftMs:duration}',
  halted: 'the database must not be worked on; the status says why',
} as const;

export const REFUSALS_IN_CHINESE: Record<keyof typeof REFUSALS, string> = {
  'no-such': '没有该{subject:term}',
  finished: '已结束',
  'not-parked': '该订单未挂起',
  'in-flight': '正在调用中',
  'being-delivered': '正在投递中',
  'other-state': '状态不符',
  ended: '消息{ending:term}；重发时须指明该状态',
  'no-instance': '未绑定实例',
  'not-seen': '不在此前查看的记录之中，请重新查看',
  stale: '状态已变化：{change:reason}；请重新查看',
  interrupted: '操作中断（{cause:phrase}）；请重新查看',
  'already-held': '已被人工挂起',
  'held-from-filter': '{hold:reason}；不能按筛选条件处理，请单独指定',
  'held-by-colleague': '{hold:reason}；请先向其核实，再人工处理为失败[[（orders resolve）]]',
  'resolve-instead': '供应商可能已收到请求，请改用人工处理[[（orders resolve）]]',
  'has-result': '订单已有结果（{status:term}）',
  'result-is-fixed': '订单已有结果（{status:term}），只能重推或登记为已通知',
  'has-no-result': '订单{status:term}，尚无结果',
  'supplier-not-asked': '暂时无法向供应商查询，请稍后重试',
  'supplier-says': '供应商 {supplier} 表示{answer:term}',
  'supplier-said':
    '供应商 {supplier} 曾表示{answer:term}，且未撤回；如确认无误，可[[强制处理（--force）|勾选“强制处理”]]',
  'quiet-period': '请求仍可能到达供应商；静默期还剩 {leftMs:duration}',
  'import-disagrees':
    '导入的文件显示该订单{result:term}；请处理为{as:term}，或[[强制处理（--force）|勾选“强制处理”]]',
  'confirm-elsewhere':
    '没有供应商受理该订单；如已通过其他方式充值，请[[加以确认（--charged-elsewhere）|勾选“包括没有供应商受理的订单”]]',
  'confirm-price':
    '实付金额不足标价的一半；请取消订单，或[[单独指定该订单并接受价格（--accept-price）|单独重推该订单并勾选“接受价格”]]',
  'confirm-loss':
    '该订单只能亏本充值；请取消，或[[指定该订单并接受此价格（--accept-price）|单独重推该订单并勾选“接受价格”]]',
  'confirm-reversal-not-refunded': '平台可能已收到冲正通知；请先确认平台没有给买家退款[[（--not-refunded）]]',
  'confirm-late-not-refunded': '可能已超过平台的充值时限；请先确认平台没有给买家退款[[（--not-refunded）]]',
  'confirm-no-forgotten-remedy':
    '数据库可能丢失了该订单的重新充值或退款记录；请先向供应商和平台核实二者都没有发生[[（--not-refunded）]]',
  'not-charged': '订单状态为“{status:term}”，没有可冲正的充值',
  'already-reversed': '已标记为冲正',
  'confirm-taken-back': '供应商未确认冲正；请先核实买家既未到账也未获退款[[（--not-refunded）]]',
  'reversal-confirmed': '供应商已确认冲正',
  'reversal-acted-on': '该冲正已处理，或已通知平台',
  unreverse: '撤销了冲正标记',
  'not-reversed': '订单未被冲正',
  'already-refunded': '已登记退款',
  'already-charged-again': '已重新充值，订单号为 {outOrderId}',
  'remedy-instead': '充值已被冲正；请重新充值，或登记退款',
  'cards-need-callback': '没有回调就无法把新卡密交给买家；请登记退款',
  'awaits-no-cards': '该订单没有等待供应商发卡的请求',
  'has-its-cards': '该订单已有卡密，且可能已交给平台',
  'wrong-card-count': '文件须包含该订单的全部 {quantity:count} 张卡密，现有 {total:count} 张',
  'needs-cards': '卡密订单没有卡密不能置为成功',
  'confirm-no-refund':
    '订单存疑；请向平台核实没有退款，并[[加以确认（--not-refunded）|勾选“包括存疑的订单”]]',
  'doubt-remains': '订单存疑，可能已充值；请改用人工处理[[（orders resolve）]]',
  'doubt-passing': '其他节点尚未确认数据库完好，请稍后重试',
  'doubt-quiet-period': '数据库丢失的请求仍可能到达供应商；静默期还剩 {leftMs:duration}',
  halted: '数据库当前不可操作，原因见状态提示',
};
