/** Why a supplier has its place in an order's routes, or none. */
export const ROUTES = {
  'route-listed': 'as listed',
  'route-cost': 'by cost, {costFen:yuan}',
  'route-no-cost': 'its cost is not known',
  'route-results': 'by recent results: {percent:count}% charged, in {durationMs:duration}',
  'route-untried': 'it has no recent results',
  'route-probe': 'as a probe',
  'route-passing': '{why:reason}; {passed:reason}',
  'route-resting': '{supplier} rests after {declines:count} declines in a row',
  'route-not-served': '{supplier} does not serve {place:term}',
  'route-at-loss': '{supplier} costs {costFen:yuan}, which is a loss',
  'route-paused': '{supplier} is paused',
  'route-unavailable': '{supplier} is unavailable',
  'route-single-unit': '{supplier} cannot fill a quantity above 1',
} as const;

export const ROUTES_IN_CHINESE: Record<keyof typeof ROUTES, string> = {
  'route-listed': '按配置顺序',
  'route-cost': '按成本，{costFen:yuan}',
  'route-no-cost': '成本未知',
  'route-results': '按近期表现：成功率 {percent:count}%，用时 {durationMs:duration}',
  'route-untried': '近期没有记录',
  'route-probe': '探测',
  'route-passing': '{why:reason}；{passed:reason}',
  'route-resting': '{supplier} 连续被拒 {declines:count} 次，暂时降级',
  'route-not-served': '{supplier} 不支持{place:term}',
  'route-at-loss': '{supplier} 的成本为 {costFen:yuan}，会亏本',
  'route-paused': '{supplier} 已暂停',
  'route-unavailable': '{supplier} 不可用',
  'route-single-unit': '{supplier} 不支持大于 1 的数量',
};
