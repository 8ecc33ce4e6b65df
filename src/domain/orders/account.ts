const MAINLAND_MOBILE = /^(?:\+?86|0086)?(1\d{10})$/;

/** A mainland mobile number as its eleven digits, however it was typed. Anything else is only trimmed. */
export function normalisePhoneNumber(account: string): string {
  const compact = account
    .normalize('NFKC')
    .replace(/[\s\p{Cf}\p{Default_Ignorable_Code_Point}\p{Pd}()]/gu, '');
  return MAINLAND_MOBILE.exec(compact)?.[1] ?? account.trim();
}

const COUNTRY_CODES = ['86', '+86', '0086', '(86)', '(+86)'];
const GAPS = [' ', '-'];
const GROUPINGS = [/(...)(....)(....)/, /(...)(.+)/, /(....)(....)(...)/, /(....)(...)(....)/];

/**
 * The ways in which people write this account, if it is a mobile number. Only phone credit is stored as eleven digits,
 * since any other account goes to its supplier as it came. Looking each spelling up needs no second index.
 */
export function spellingsOf(account: string): string[] {
  const plain = normalisePhoneNumber(account);
  if (!MAINLAND_MOBILE.test(plain)) return [account, plain];
  const prefixes = ['', ...COUNTRY_CODES.flatMap((code) => ['', ...GAPS].map((gap) => code + gap))];
  const grouped = GROUPINGS.flatMap((groups) => GAPS.map((gap) => groups.exec(plain)?.slice(1).join(gap)));
  const written = prefixes.flatMap((prefix) => [plain, ...grouped].map((digits = '') => prefix + digits));
  return [account, ...written, ` ${plain}`, `${plain} `, ` ${plain} `];
}
