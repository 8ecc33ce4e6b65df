// When a person may say what became of a parked order.
import { operatorEvent, type Attribution } from '../../engine/records/attribution.js';
import {
  CONTINUE,
  type Decision,
  type Interruption,
  type StepContext,
} from '../../engine/records/lifecycle.js';
import type { HistoryEvent } from '../../engine/records/record.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { lacksCards } from './card-orders.js';
import { beyondDoubt, doubtAbout } from './doubt.js';
import { freshProgress, openRequestOf, revised, type Order } from './order.js';
import { wasPutOff } from './put-off.js';
import { heldForReversal } from './reversal.js';
import { OrderStatus, stateOf } from './status.js';
import { charged, failed, notified } from './status-changes.js';
import type { SupplierAnswer } from './supplier.js';

export const RESOLUTIONS = ['charged', 'not-charged', 'failed', 'notified'] as const;

export type Resolution = (typeof RESOLUTIONS)[number];

export interface ResolveRequest extends Attribution {
  /** Overrules an imported file, and what the supplier said earlier, though not what it says now. */
  force?: boolean;
  /** Confirms that orders which no supplier took were topped up by other means. */
  chargedElsewhere?: boolean;
  /** Confirms that the platform has not refunded orders that are in doubt. */
  notRefunded?: boolean;
}

export interface SupplierEvidence {
  /** By steady time, before the query. A request could still arrive after a query within the quiet period, however late we commit. */
  askedAt: number;
  answer?: SupplierAnswer | Interruption;
  /** The answer did not come from the account that the request went to. */
  isRepointed: boolean;
  /** Left empty if the operator overrules what the supplier said before. */
  history: HistoryEvent[];
}

/** `evidence` is needed if `needsSuppliersWord`. */
export function resolveOrder(
  order: Order,
  resolution: Resolution,
  request: ResolveRequest & { quietPeriodMs: number; evidence?: SupplierEvidence },
  context: StepContext,
): Decision<Order> {
  if (!doubtAbout(order, context.trust)) {
    // No supplier can have charged such an order, so "succeeded" is true only if somebody topped it up by other means.
    if (resolution === 'charged' && order.status === OrderStatus.RECEIVED && !request.chargedElsewhere)
      return { code: 'confirm-elsewhere' };
    if (resolution === 'not-charged' && order.progress.isUnderpaid) return priceObjection(order);
  }
  if (resolution === 'charged' && lacksCards(order)) return { code: 'needs-cards' };
  if (order.status === OrderStatus.CHARGED && heldForReversal(order)) return { code: 'remedy-instead' };
  const objection =
    objectionOfStatus(order, resolution) ??
    (needsSuppliersWord(order, resolution) ? objectionOfSupplier(order, request) : undefined) ??
    (request.force ? undefined : objectionOfImport(order, resolution)) ??
    objectionOfDoubt(order, resolution, request, context);
  const history = [operatorEvent({ code: 'resolve', as: resolution }, request)];
  return objection ?? { subject: resolved(order, resolution, context), history, next: CONTINUE };
}

export function priceObjection({ progress }: Order): Reason {
  return { code: progress.isAtLoss ? 'confirm-loss' : 'confirm-price' };
}

/** Whether this resolution could refund or charge again something that the supplier has charged. */
export function needsSuppliersWord({ status }: Order, resolution: Resolution): boolean {
  return status === OrderStatus.CHARGING && (resolution === 'not-charged' || resolution === 'failed');
}

/** Only an order with a result can have been told to the platform, and only one without can be given a result. */
export function fitsStatus(resolution: Resolution, status: OrderStatus): boolean {
  return (stateOf(status) !== 'processing') === (resolution === 'notified');
}

function objectionOfStatus({ status }: Order, resolution: Resolution): Reason | undefined {
  if (fitsStatus(resolution, status)) return undefined;
  return { code: resolution === 'notified' ? 'has-no-result' : 'result-is-fixed', status };
}

function objectionOfSupplier(
  order: Order,
  { evidence, quietPeriodMs }: { evidence?: SupplierEvidence; quietPeriodMs: number },
): Reason | undefined {
  if (!evidence || (evidence.answer && wasPutOff(evidence.answer))) return { code: 'supplier-not-asked' };
  const { id, supplier, lastSentBy } = openRequestOf(order);
  const answer = evidence.answer?.status;
  if (answer === 'charged' || answer === 'pending') return { code: 'supplier-says', supplier, answer };
  const earlier = earlierAnswer(id, evidence);
  if (earlier) return { code: 'supplier-said', supplier, answer: earlier };
  const leftMs = lastSentBy + quietPeriodMs - evidence.askedAt;
  return leftMs > 0 ? { code: 'quiet-period', leftMs } : undefined;
}

/** Silence takes nothing back, and a supplier may forget a request that it charged. */
function earlierAnswer(
  requestId: string,
  { history, answer, isRepointed }: SupplierEvidence,
): 'charged' | 'pending' | undefined {
  if (answer?.status === 'declined' && answer.reason !== 'unavailable') return undefined;
  const words = history
    .filter((event) => event.requestId === requestId)
    .map((event) => event.answer ?? event.claim);
  if (words.includes('charged')) return 'charged';
  const isUnknownThere = answer?.status === 'not-found' && !isRepointed;
  return words.includes('pending') && !isUnknownThere ? 'pending' : undefined;
}

function objectionOfDoubt(
  order: Order,
  resolution: Resolution,
  { notRefunded, quietPeriodMs }: { notRefunded?: boolean; quietPeriodMs: number },
  { trust, steadyNow }: StepContext,
): Reason | undefined {
  const doubt = doubtAbout(order, trust);
  if (!doubt) return undefined;
  if (trust.isHalted) return { code: 'halted' };
  if (doubt.cause === 'passing') return { code: 'doubt-passing' };
  const leftMs = resolution === 'charged' ? 0 : doubt.since + quietPeriodMs - steadyNow;
  if (leftMs > 0) return { code: 'doubt-quiet-period', leftMs };
  return resolution === 'failed' || notRefunded ? undefined : { code: 'confirm-no-refund' };
}

function resolved(order: Order, resolution: Resolution, context: StepContext): Order {
  const { now, steadyNow } = context;
  switch (resolution) {
    case 'charged':
      // With no request open it was charged by other means, and the last supplier asked had no part in it.
      return charged(
        order.status === OrderStatus.CHARGING ? order : revised(order, { request: undefined }),
        now,
      );
    case 'not-charged':
      return revised(
        beyondDoubt(order, context),
        { ...freshProgress(steadyNow, order.terms), listedAs: undefined },
        OrderStatus.RECEIVED,
      );
    case 'failed':
      return failed(order, 'cancelled', now);
    case 'notified':
      return notified(order);
  }
}

/** What a platform's export said of an order's result outweighs a person's memory. */
export function objectionOfImport(
  { progress: { listedAs: result } }: Order,
  resolution: Resolution,
): Reason | undefined {
  const as = result === 'succeeded' ? 'charged' : 'failed';
  return result === undefined || resolution === as || resolution === 'notified'
    ? undefined
    : { code: 'import-disagrees', result, as };
}
