/** Why `renew-tokens` did not ask a platform. */
export const TOKENS = {
  'platform-has-no-token': 'platform {platform} is not configured, or has no access token',
  'tokens-halted': 'no token is renewed while the database cannot be used; the status says why',
  'token-not-renewable': 'there is no refresh token',
  'token-not-due': 'it is not due yet',
  'token-being-renewed': 'another renewal is under way',
} as const;

export const TOKENS_IN_CHINESE: Record<keyof typeof TOKENS, string> = {
  'platform-has-no-token': '平台 {platform} 未配置，或没有访问令牌',
  'tokens-halted': '数据库不可用期间不会刷新令牌，原因见概览',
  'token-not-renewable': '没有刷新令牌',
  'token-not-due': '尚未到刷新时间',
  'token-being-renewed': '另一次刷新正在进行',
};
