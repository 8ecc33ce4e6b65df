// How each of JD's protocols writes cards. A code is never altered to fit: the buyer could not redeem it.
import { createCipheriv } from 'node:crypto';
import type { Card } from '../../domain/orders/card.js';

/** The problem names no code, since it goes to the log and the history. */
export type Written<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

interface CardInfo {
  cardno: string;
  cardpass: string;
  expiretime?: string;
}

const ABSENT = '-';
const GAME_CARD = { number: /^[\w-]{1,200}$/, secret: /^[ -~]{1,5000}$/ };
const MAX_GENERAL_TRADE_BYTES = 127;

/** The game-card platform's `cardinfos`. */
export function cardInfosOf(cards: Card[]): Written<CardInfo[]> {
  const value = cards.map(({ number = ABSENT, secret, expiresAt }) => ({
    cardno: number,
    cardpass: secret,
    expiretime: expiresAt,
  }));
  if (!value.every(({ cardno }) => GAME_CARD.number.test(cardno)))
    return unfit('a number must be at most 200 ASCII letters, digits, "-" and "_"');
  if (!value.every(({ cardpass }) => GAME_CARD.secret.test(cardpass)))
    return unfit('a secret must be at most 5,000 printable ASCII characters');
  return { value };
}

/** The general trade platform's `product`. JD prescribes the cipher. */
export function encryptedProductOf(cards: Card[], aesKey: string | undefined): Written<string> {
  if (aesKey === undefined) return { problem: 'the cards cannot be sent without the setting aesKey' };
  const codes = cards.flatMap(({ number = ABSENT, secret }) => [number, secret]);
  if (codes.some((code) => Buffer.byteLength(code) > MAX_GENERAL_TRADE_BYTES))
    return unfit(`a number or a secret must be at most ${MAX_GENERAL_TRADE_BYTES} bytes`);
  const json = JSON.stringify(
    cards.map(({ number = ABSENT, secret, expiresAt = ABSENT }) => ({
      cardNumber: number,
      password: secret,
      expiryDate: expiresAt,
    })),
  );
  const cipher = createCipheriv('aes-256-ecb', aesKey, null);
  return { value: Buffer.concat([cipher.update(json), cipher.final()]).toString('base64') };
}

function unfit(rule: string): { problem: string } {
  return { problem: `JD cannot carry this order's cards, so deliver them by hand: ${rule}` };
}
