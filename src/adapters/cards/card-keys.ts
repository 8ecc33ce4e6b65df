import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { Card } from '../../domain/orders/card.js';
import { secretList, text } from '../../lib/input/setting-fields.js';
import { InputError } from '../../lib/reasons/errors.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const cardKeySetting = secretList(
  text.regex(/^[A-Za-z\d+/]{43}=?$/, 'must be 32 bytes in base64, as from `openssl rand -base64 32`'),
);

/** Lets cards be compared without opening them. Keyed, since a short code could be guessed from a plain hash. */
export interface Fingerprint {
  secret: string;
  /** Empty if the card has none. */
  number: string;
}

export interface SealedCard {
  id: string;
  keyId: string;
  sealed: string;
}

/** A card as it is to be stored. */
export interface NewCard extends SealedCard {
  expiresAt?: string;
  /** Under each key. The first is stored, and a card that is held already may have any. */
  fingerprints: [Fingerprint, ...Fingerprint[]];
  /** Of those keys. */
  keyIds: string[];
}

interface Key {
  id: string;
  forCipher: Buffer;
  forFingerprints: Buffer;
}

/** The keys of `cardKey`. The first encrypts, and each opens what it has encrypted. */
export class CardKeys {
  private readonly keys: Key[];

  constructor(cardKey: readonly string[] = []) {
    this.keys = cardKey.map((key) => ({
      id: derive(key, 'id').toString('hex', 0, 8),
      forCipher: derive(key, 'cipher'),
      forFingerprints: derive(key, 'fingerprints'),
    }));
  }

  get ids(): string[] {
    return this.keys.map(({ id }) => id);
  }

  /** The text is tied to `id`, so it cannot be opened as another row's. */
  seal(id: string, card: Card): NewCard {
    const [key, ...older] = this.keys;
    if (!key) throw new InputError({ code: 'no-card-key' });
    const { number, secret, expiresAt } = card;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key.forCipher, nonce).setAAD(Buffer.from(id));
    const parts = [cipher.update(JSON.stringify({ number, secret, expiresAt })), cipher.final()];
    return {
      id,
      keyId: key.id,
      sealed: Buffer.concat([nonce, cipher.getAuthTag(), ...parts]).toString('base64'),
      expiresAt,
      fingerprints: [fingerprintOf(card, key), ...older.map((other) => fingerprintOf(card, other))],
      keyIds: this.ids,
    };
  }

  /** Undefined if its key is missing, or its text has been changed. */
  open({ id, keyId, sealed }: SealedCard): Card | undefined {
    const key = this.keys.find((candidate) => candidate.id === keyId);
    if (!key) return undefined;
    const bytes = Buffer.from(sealed, 'base64');
    const textStart = NONCE_BYTES + TAG_BYTES;
    try {
      const decipher = createDecipheriv(CIPHER, key.forCipher, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      })
        .setAAD(Buffer.from(id))
        .setAuthTag(bytes.subarray(NONCE_BYTES, textStart));
      const parts = [decipher.update(bytes.subarray(textStart)), decipher.final()];
      return JSON.parse(Buffer.concat(parts).toString()) as Card;
    } catch {
      return undefined;
    }
  }
}

function derive(key: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', Buffer.from(key, 'base64'), '', `budan cards ${purpose}`, 32));
}

function fingerprintOf({ number, secret }: Card, { forFingerprints }: Key): Fingerprint {
  const digest = (value: string): string =>
    createHmac('sha256', forFingerprints).update(value).digest().toString('hex', 0, 16);
  return {
    secret: digest(/^\d+$/.test(secret) ? withoutLeadingZeros(secret) : secret),
    number: number ? digest(withoutLeadingZeros(number)) : '',
  };
}

/** A card is still the same after a spreadsheet, or a JSON number, has dropped them. */
function withoutLeadingZeros(code: string): string {
  return code.replace(/^0+/, '');
}
