const MAINLAND_MOBILE = /^(?:\+?86|0086)?(1\d{10})$/;

/** A mainland mobile number as its eleven digits, however it was typed. Anything else is only trimmed. */
export function normalisePhoneNumber(account: string): string {
  const compact = account
    .normalize('NFKC')
    .replace(/[\s\p{Cf}\p{Default_Ignorable_Code_Point}\p{Pd}()]/gu, '');
  return MAINLAND_MOBILE.exec(compact)?.[1] ?? account.trim();
}
