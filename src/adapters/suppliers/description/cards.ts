// The cards in a supplier's answer.
import { z } from 'zod';
import { MAX_CARDS, type Card } from '../../../domain/orders/card.js';
import { numberAsText } from '../../../lib/input/fields.js';
import { parseJsonOrUndefined } from '../../../lib/input/json.js';
import { calendarDay, formatChinaTime } from '../../../lib/time/zoned-time.js';
import { asText, valueAt } from './documents.js';

/** Some codes are links. */
const MAX_CODE_LENGTH = 1024;
const WRITTEN_DAY = /^([2-9]\d{3})(?:[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)|(\d\d)(\d\d)(?:\d{6})?$)/;
const UNIX_TIME = /^\d{10}(?:\d{3})?$/;

/** A larger number may have been rounded already. */
const code = z.union([
  z.int().nonnegative().transform(String),
  z
    .string()
    .max(MAX_CODE_LENGTH)
    .refine((text) => text.trim() !== '' && text.isWellFormed()),
]);

const card = z.object({
  number: z.preprocess((value) => (value === '' || value === null ? undefined : value), code.optional()),
  secret: code,
  expiresAt: z.unknown().transform(dayIn).optional(),
});

const cardList: z.ZodType<Card[]> = z
  .array(card)
  .max(MAX_CARDS)
  .refine((cards) => new Set(cards.map(({ number, secret }) => `${number} ${secret}`)).size === cards.length);

export interface GivenCards {
  cards?: Card[];
  /** Something was given, and it is not a list of cards. */
  hasCards?: true;
  summary?: string;
  message?: string;
}

/** All of them or none: one bad card casts doubt on how the others were read. */
export function readCards(given: unknown): GivenCards {
  if (![given].flat().some(Boolean)) return {};
  const { data: cards } = cardList.safeParse(given);
  return cards ? { cards } : { hasCards: true, ...ownWords('a card is malformed, or is listed twice') };
}

/** The paths within one item of a vendor's list. */
export type CardPaths = { [Field in keyof Card]: string };

/** A vendor's list under our names, for `readCards`. It may be JSON in a string, and in XML one card makes no list. */
export function cardsAt(list: unknown, paths: CardPaths): Record<keyof Card, unknown>[] {
  const items = typeof list === 'string' && /^\s*\[/.test(list) ? parseJsonOrUndefined(list) : list;
  // A top-up may be answered in the same form as a card, with neither code filled in.
  return (items ? [items].flat() : [])
    .map((item: unknown) => cardAt(item, paths))
    .filter(({ number, secret }) => [number, secret].some((code) => asText(code)?.trim()));
}

export function cardAt(item: unknown, { number, secret, expiresAt }: CardPaths): Record<keyof Card, unknown> {
  const at = (path: string | undefined): unknown =>
    path && numberAsText(path === '.' ? item : valueAt(item, path));
  return { number: at(number), secret: at(secret), expiresAt: at(expiresAt) };
}

/** For a message that quotes no answer, and so may be kept for an order of cards too. */
export function ownWords(message: string): { message: string; summary: string } {
  return { message, summary: message };
}

/** What is no day, such as "永久", is left out: it must not keep a paid card from its buyer. */
function dayIn(value: unknown): string | undefined {
  const given = value instanceof Date ? value.getTime() : value;
  const text = String(numberAsText(given)).trim();
  if (UNIX_TIME.test(text)) return formatChinaTime(Number(text.padEnd(13, '0')), 'YYYY-MM-DD');
  const [, ...parts] = WRITTEN_DAY.exec(text) ?? [];
  const day = parts.filter(Boolean).map((part) => part.padStart(2, '0'));
  return calendarDay.safeParse(day.join('-')).data;
}
