// What a platform module and budan say to each other. A request passes the module twice: to be read, and to be answered.
import { z } from 'zod';
import { quantity } from '../../domain/orders/admission.js';
import type { Card } from '../../domain/orders/card.js';
import type { Refusal } from '../../domain/orders/order.js';
import { orderData, type OrderData } from '../../domain/orders/order-data.js';
import type { Failure, Platform } from '../../domain/orders/platform.js';
import type { OrderState } from '../../domain/orders/status.js';
import type { StatedTimeLimit } from '../../domain/orders/time-limit.js';
import { carrierName, provinceName } from '../../domain/routing/placement.js';
import type { CallContext } from '../../engine/pool/call-context.js';
import { fenAmount } from '../../lib/input/amounts.js';
import { identifier } from '../../lib/input/fields.js';
import type { ModuleRequest } from '../modules/module-request.js';
import type { ModuleParts } from '../modules/module-settings.js';

export interface PlatformModule<Context = unknown> extends Platform {
  /** Checks who sent a request to `/platforms/NAME/…`, and says what it asks for. */
  read(request: ModuleRequest, call: CallContext): Reading<Context> | Promise<Reading<Context>>;
  /** Puts the outcome into the platform's words. */
  answer(
    outcome: PlatformOutcome,
    request: PlatformRequest<Context>,
    call: CallContext,
  ): ModuleReply | Promise<ModuleReply>;
}

/** What a platform module may export by default. */
export type PlatformFactory<
  Options = Record<string, unknown>,
  Secret extends string = string,
  Context = unknown,
> = (parts: ModuleParts<Options, Secret>) => PlatformModule<Context> | Promise<PlatformModule<Context>>;

type Reading<Context> = PlatformRequest<Context> | DirectReply;

export type PlatformRequest<Context = unknown> = {
  outOrderId: string;
  /** Any JSON that `answer` needs, such as fields to echo. */
  context?: Context;
} & (
  | ({ type: 'order' } & ModuleOrder)
  /** `barsUnknown`: an unknown number is stored as failed first, so that "no such order" may be said of it. */
  | { type: 'query'; barsUnknown?: boolean }
  | { type: 'cancel' }
);

/** budan checks these fields, so a module may pass on what it was sent. */
export interface ModuleOrder {
  product: string | undefined;
  /** An order for cards needs none. */
  account?: string | undefined;
  /** `answer` and `notify` pass `cards` on. Without this, an order for cards is refused. */
  takesCards?: boolean;
  quantity?: number | string;
  /** For the whole quantity. */
  priceFen?: number | string;
  data?: OrderData;
  /** If the platform says: `mobile` or `移动`, and so on. */
  carrier?: string;
  province?: string;
  timeLimit?: StatedTimeLimit;
  /** Kept with the order, and given to `notify`. */
  echo?: Record<string, string>;
  /** For a platform that has no safe way of being told about a conflict. */
  isConflictADiscrepancy?: boolean;
}

/** For a request that concerns no order, such as one with a wrong signature. The other two fields go to the log. */
export interface DirectReply {
  type: 'reply';
  reply: ModuleReply;
  problem?: string;
  signedText?: string;
}

export type PlatformOutcome =
  | {
      state: OrderState;
      /** Ours. */
      orderId: string;
      receivedAt: number;
      priceFen: number | null;
      /** The supplier has taken the charge back. */
      isReversed: boolean;
      /** Of an order for cards that succeeded, always. */
      cards?: Card[];
      /** Why it failed, or was turned down on arrival. */
      reason?: Refusal | Failure;
    }
  /** The number belongs to an order with other content; no order has it yet; or budan cannot tell just now. */
  | { state: 'conflict' | 'unknown' | 'send-again' };

export interface ModuleReply {
  /** 200 if not given. */
  status?: number;
  headers?: Record<string, string>;
  /** A text, or an object to send as JSON. */
  body: string | object;
}

export const moduleReply: z.ZodType<ModuleReply> = z.object({
  status: z.int().min(200).max(599).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.union([z.string(), z.looseObject({}), z.array(z.unknown())]),
});

const named = { outOrderId: identifier, context: z.unknown().optional() };

/** An order's own fields are left to `moduleOrder`, since a malformed order is still answered. */
export const moduleReading = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('order'), ...named }),
  z.object({ type: z.literal('query'), barsUnknown: z.boolean().optional(), ...named }),
  z.object({ type: z.literal('cancel'), ...named }),
  z.object({
    type: z.literal('reply'),
    reply: moduleReply,
    problem: z.string().optional(),
    signedText: z.string().optional(),
  }),
]);

export const moduleCardOrder = z.object({
  outOrderId: identifier,
  product: identifier,
  account: z.literal('').or(identifier).default(''),
  takesCards: z.boolean().optional(),
  quantity,
  priceFen: fenAmount.optional(),
  data: orderData.optional(),
  // A name that means nothing to us must not cost the order.
  carrier: carrierName.optional().catch(undefined),
  province: provinceName.optional().catch(undefined),
  timeLimit: z.object({ startsAt: z.int().positive(), lengthMs: z.int().positive() }).optional(),
  echo: z.record(identifier, z.string().max(2048)).optional(),
  isConflictADiscrepancy: z.boolean().optional(),
});
export const moduleOrder = moduleCardOrder.extend({ account: identifier });
