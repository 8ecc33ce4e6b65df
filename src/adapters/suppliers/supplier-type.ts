import { z } from 'zod';
import type { Supplier, SupplierAnswer, SupplyLimits } from '../../domain/orders/supplier.js';
import type { HttpHandler } from '../../lib/http/inbound.js';
import { fenAmount, yuanAsFen } from '../../lib/input/amounts.js';
import { durationMs, timerMs } from '../../lib/input/durations.js';
import { numberAsText } from '../../lib/input/fields.js';
import { destinationSettings, flag, keyword, text } from '../../lib/input/setting-fields.js';
import { MAX_FEN } from '../../lib/money.js';
import type { AskWorker } from '../modules/module-request.js';
import { statementSettings } from '../statements/settings.js';
import { readCards } from './description/cards.js';
import type { NotificationHandler } from './notification.js';

/** One `type` of the configuration's suppliers. */
export interface SupplierType<Settings> {
  settings: z.ZodType<Settings>;
  /** What is wrong between settings that are each valid alone. Each text begins with the name of a setting. */
  problems?(settings: Settings): Iterable<string>;
  /** What is wrong with a product's entry under `supplierCodes`, or with its having none. */
  problemWithCode?(
    code: string | undefined,
    product: { name: string; hasFaceValue: boolean; deliversCards: boolean },
  ): string | undefined;
  /** Why it cannot deliver cards, if it cannot. */
  problemWithCards?(settings: Settings): string | undefined;
  /** Its settings say that its answers hold cards, whatever the product. */
  givesCards?(settings: Settings): boolean;
  /** For a type that cannot fill every order. They may depend on its code for the product. */
  limits?(settings: Settings): (code: string) => SupplyLimits;
  /** It stands for our own stock of cards, which the store takes as it records the charge. */
  isStock?: true;
  /** If the vendor's requests may take longer to arrive than the general setting allows for. */
  quietPeriodMs?: number;
  /** It never runs one request id twice, even after that request failed. */
  deduplicates(settings: Settings): boolean;
  /** Whose books a request is in. If this changes, what the supplier says of older requests proves nothing. */
  identity(settings: Settings): string;
  /** Whose money pays, if `identity` does not tell. Two suppliers with the same share one balance. */
  account?(settings: Settings): string;
  secrets(settings: Settings): string[];
  connect(settings: Settings, directory: string): Supplier | Promise<Supplier>;
  /** Served under `/suppliers/NAME`, if the vendor sends any. */
  notifications?(
    settings: Settings,
    parts: { onNotification: NotificationHandler; askWorker: AskWorker },
  ): HttpHandler[];
}

/** What every supplier may set. */
export const commonSettings = {
  quietPeriod: durationMs.optional(),
  /** Suppliers with the same name here draw on one balance. */
  balanceAccount: text.optional(),
  autoReconcile: keyword('compare', 'apply', 'off').default('compare'),
  statement: statementSettings,
  ...destinationSettings,
};

/** For types that can tell their balance. */
export const balanceSettings = {
  lowBalanceYuan: yuanAsFen.transform((fen) => fen / 100).optional(),
  watchBalance: flag.default(true),
  balanceLag: timerMs.optional(),
};

export function isLowBalance(
  balanceFen: number,
  settings: { type: string; lowBalanceYuan?: number } | undefined,
): boolean {
  return balanceFen <= 0 || balanceFen / 100 < (settings?.lowBalanceYuan ?? 0);
}

/** A malformed detail is dropped: it must not hide that the account was charged. */
const detail = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);

export const answerDetails = {
  message: detail(z.string()),
  retryAfterMs: detail(z.number().positive()),
};

const supplierDetails = {
  ...answerDetails,
  summary: detail(z.string()),
  supplierOrderId: detail(z.preprocess(numberAsText, z.string())),
  costFen: detail(z.union([z.int().min(0).max(MAX_FEN), fenAmount])),
};

const charged = z
  .object({
    status: z.literal('charged'),
    cards: z.unknown().optional(),
    hasCards: detail(z.boolean()),
    ...supplierDetails,
  })
  .transform(({ cards, ...answer }) => (cards ? { ...answer, ...readCards(cards) } : answer));

export const supplierAnswer: z.ZodType<SupplierAnswer> = z.compile(
  z.discriminatedUnion('status', [
    charged,
    z.object({
      status: z.enum(['pending', 'not-found', 'not-sent']),
      ...supplierDetails,
    }),
    z.object({ status: z.literal('unknown'), isWorking: detail(z.boolean()), ...supplierDetails }),
    z.object({
      status: z.literal('declined'),
      reason: z.enum(['try-another', 'unavailable', 'final']),
      ...supplierDetails,
    }),
  ]),
);
