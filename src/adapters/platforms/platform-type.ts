import { z } from 'zod';
import type { TokenSource } from '../../domain/credentials/access-token.js';
import type {
  Admission,
  BarredAs,
  Cancellation,
  IncomingOrder,
  Lookup,
} from '../../domain/orders/admission.js';
import type { Card } from '../../domain/orders/card.js';
import type { CallbackAnswer, Platform } from '../../domain/orders/platform.js';
import type { HttpHandler, InboundRequest } from '../../lib/http/inbound.js';
import { yuanAsFen } from '../../lib/input/amounts.js';
import { destinationSettings, section } from '../../lib/input/setting-fields.js';
import { unexplained, type Response } from '../http-client/outbound.js';
import type { AskWorker } from '../modules/module-request.js';
import { billSettings } from '../statements/bill-settings.js';
import { answerDetails } from '../suppliers/supplier-type.js';

/** What every platform may set. */
export const commonSettings = {
  limits: section(z.strictObject({ yuanPerDay: yuanAsFen.optional() })).transform(({ yuanPerDay }) => ({
    fenPerDay: yuanPerDay,
  })),
  statement: billSettings,
  ...destinationSettings,
};

export const callbackAnswer: z.ZodType<CallbackAnswer> = z.compile(
  z.object({
    status: z.enum(['delivered', 'rejected', 'unavailable', 'not-sent', 'unknown']),
    isTokenExpired: z.boolean().optional().catch(undefined),
    summary: z.string().optional().catch(undefined),
    ...answerDetails,
  }),
);

/** An order for cards that has succeeded always comes with them. If they cannot be read, the verdict is `send-again`. */
export type WithCards<Verdict> = Verdict & { cards?: Card[] };

/** Intake as one platform's routes see it. Each call answers in time, and none rejects. */
export interface PlatformIntake {
  /** Whether this code names a product of card codes, whose orders need no account. */
  sellsCards(productCode: string): boolean;
  submit(order: IncomingOrder, request: InboundRequest): Promise<WithCards<Admission>>;
  find(outOrderId: string): Promise<WithCards<Lookup>>;
  /** Like `find`, but first stores an unknown number as failed, so that it can never be charged. */
  bar(outOrderId: string, refusal: BarredAs, request: InboundRequest): Promise<WithCards<Lookup>>;
  /** Fails the order if nothing can have charged it, and stores an unknown number as failed. Any other order that has no result is marked, and fails if its request does. */
  cancel(outOrderId: string, request: InboundRequest): Promise<WithCards<Cancellation>>;
}

/** One `type` of the configuration's platforms. */
export interface PlatformType<Settings> {
  settings: z.ZodType<Settings>;
  secrets(settings: Settings): string[];
  /** For a platform whose calls need an access token. */
  tokenSource?(settings: Settings): TokenSource | undefined;
  /** Whether its orders come with a time limit. An imported one lacks that, and so is never sent. */
  setsTimeLimits?(settings: Settings): boolean;
  /** Served under `/platforms/NAME`. */
  handlers(settings: Settings, intake: PlatformIntake, askWorker: AskWorker): HttpHandler[];
  connect(settings: Settings, directory: string): Platform | Promise<Platform>;
}

/** A callback's answer that is neither a success nor an error of the platform's protocol. */
export function undelivered(response: Response): CallbackAnswer {
  if (response.httpStatus === 401) return { ...unexplained(response), status: 'unavailable' };
  const isAboutThisCallback = response.httpStatus >= 400 && response.httpStatus < 500;
  return { ...unexplained(response), ...(isAboutThisCallback && { status: 'rejected' }) };
}
