/** Why `renew-tokens` did not ask a platform. */
export const TOKENS = {
  'token-not-renewable': 'there is no refresh token',
  'token-not-due': 'it is not due yet',
  'token-being-renewed': 'another renewal is under way',
} as const;

export const TOKENS_IN_CHINESE: Record<keyof typeof TOKENS, string> = {
  'token-not-renewable': '没有刷新令牌',
  'token-not-due': '尚未到刷新时间',
  'token-being-renewed': '另一次刷新正在进行',
};
