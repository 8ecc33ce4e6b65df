// A file of card codes. No message quotes a cell, since any of them may hold a code.
import type { Card } from '../../domain/orders/card.js';
import { InputError } from '../../lib/reasons/errors.js';
import { calendarDay } from '../../lib/time/zoned-time.js';
import { dateNormaliser } from '../sheets/dates.js';
import { LongIds, readId } from '../sheets/ids.js';
import { atLine, Sheet, type Layout, type Row } from '../sheets/read-sheet.js';
import { refusalAt } from '../sheets/refusals.js';

/** A file is stored in one commit, which orders wait for on SQLite. */
const MAX_CARDS_PER_FILE = 10_000;
/** JD's general trade platform takes no longer a number or secret. */
const MAX_LENGTH = 127;

type Field = keyof Card;

const LAYOUT: Layout<Field> = {
  headers: {
    secret: [
      ...['secret', '卡密', '密码', '卡密码', '充值卡密', '充值密码', '充值卡密码', '兑换码', '激活码'],
      ...['password', 'pin', 'card secret', 'card password'],
    ],
    number: [
      ...['number', '卡号', '充值卡号', '充值卡卡号', '礼品卡号', '卡片号码', '序列号'],
      ...['card number', 'card no', 'serial', 'serial number'],
    ],
    expiresAt: [
      ...['expiresAt', '有效期', '有效期至', '过期时间', '过期日期', '到期时间', '到期日期', '截止日期'],
      ...['截止时间', '有效期限', '有效日期', '失效时间', '失效日期'],
      ...['expires', 'expiry', 'expiry date', 'expiration date', 'valid until'],
    ],
  },
  required: ['secret'],
  amounts: [],
  advice: { code: 'add-card-header' },
};

/** Year first. A time of day is dropped. */
const DAY =
  /^(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[T ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?$/;
const NO_EXPIRY = /^(|-|永久|永久有效|长期|长期有效)$/;
/** What a person or an export writes below a table. A code that read so would be worthless. */
const NOT_A_CODE = /^([-=*_]+$|(sub|grand )?totals?\b|(n\/a|null|none|nan|end)$)/i;
/** In fewer cards, a short code tells nothing. */
const TELLING_CARDS = 10;
/** Shorter numbers may just count the rows. */
const LEAST_CODE_DIGITS = 6;

export interface CardFile {
  path: string;
  name: string;
}

export interface CardLine {
  line: number;
  card: Card;
}

export interface CardTable {
  lines: CardLine[];
  ignoredColumns: string[];
}

/** With `forSale`, each card must also be one that every platform can take. */
export function readCardFile(file: CardFile, { forSale }: { forSale: boolean }): Promise<CardTable> {
  return Sheet.with(file, LAYOUT, async (sheet) => {
    const yearFirst = await dateNormaliser(sheet, 'expiresAt');
    const lines: CardLine[] = [];
    const longIds = { number: new LongIds('number', true), secret: new LongIds('secret', true) };
    for await (const rows of sheet.pages()) {
      for (const row of rows) {
        if (!row.isBelowHeader) continue;
        const card = atLine(row, () => cardIn(row, forSale, yearFirst));
        longIds.number.add(card.number ?? '', row.number);
        longIds.secret.add(card.secret, row.number);
        if (lines.push({ line: row.number, card }) > MAX_CARDS_PER_FILE)
          throw new InputError({ code: 'card-file-too-long', most: MAX_CARDS_PER_FILE });
      }
    }
    for (const ids of Object.values(longIds)) ids.refuseIfRounded();
    for (const field of ['number', 'secret'] as const) refuseLostZeros(lines, field);
    if (lines.length === 0) throw new InputError({ code: 'card-file-empty' });
    return { lines, ignoredColumns: sheet.ignoredColumns };
  });
}

/** Any other line is refused. Skipped, it might be a card that was paid for; taken, a remark would be sold. */
function cardIn(
  { values, fits, isShort }: Row<Field>,
  forSale: boolean,
  yearFirst: (day: string) => string,
): Card {
  if (!fits || isShort) throw new InputError({ code: 'card-misshapen' });
  const secret = readCode(values.secret ?? '', 'secret', forSale);
  const number =
    values.number && values.number !== '-' ? readCode(values.number, 'number', forSale) : undefined;
  if (isProse(secret) || (number === undefined && secret.startsWith('#')))
    throw new InputError({ code: 'card-remark', field: 'secret' });
  if (forSale && !/^[!-~]+( [!-~]+)*$/.test(secret)) throw new InputError({ code: 'card-secret-characters' });
  if (forSale && !/^[\w-]*$/.test(number ?? '')) throw new InputError({ code: 'card-number-characters' });
  return { number, secret, expiresAt: readDay(yearFirst(values.expiresAt ?? '')) };
}

function readCode(text: string, name: Field, forSale: boolean): string {
  const isLong = text.length > MAX_LENGTH;
  if (isLong && forSale) throw new InputError({ code: 'card-code-too-long', field: name, most: MAX_LENGTH });
  if (isLong && /\p{Cc}/u.test(text)) throw new InputError({ code: 'card-code-broken', field: name });
  // A link is too long for an id, and no spreadsheet takes it for a number or a day.
  const code = isLong ? text : readId(text, name, true);
  if (NOT_A_CODE.test(code)) throw new InputError({ code: 'card-remark', field: name });
  return code;
}

/** A code may be printed in groups, but those are of capitals and digits. */
function isProse(text: string): boolean {
  return text.includes(' ') && /[a-z:]/.test(text);
}

/** A spreadsheet drops leading zeros without a trace, so only the whole column tells. */
function refuseLostZeros(lines: CardLine[], field: 'number' | 'secret'): void {
  const codes = lines.map(({ card }) => card[field] ?? '');
  if (codes.length < TELLING_CARDS || !codes.every((code) => /^[1-9]\d*$/.test(code))) return;
  const longest = Math.max(...codes.map(({ length }) => length));
  const short = lines.filter(({ card }) => card[field]?.length !== longest);
  if (longest >= LEAST_CODE_DIGITS && short[0] && short.length < lines.length / 2)
    throw refusalAt(short[0].line, { code: 'card-lost-zeros', field });
}

function readDay(text: string): string | undefined {
  if (NO_EXPIRY.test(text)) return undefined;
  const [, year, ...parts] = DAY.exec(text) ?? [];
  const day = [year, ...parts.filter(Boolean).map((part) => part.padStart(2, '0'))].join('-');
  if (calendarDay.safeParse(day).success) return day;
  throw new InputError({ code: 'card-bad-expiry' });
}
