import type { RouteSlice, RouteStore } from '../../adapters/store/monitoring/route-store.js';
import type { Order } from '../../domain/orders/order.js';
import { OrderStatus, stateOf } from '../../domain/orders/status.js';
import { RouteLearning, type Sighting } from '../../domain/routing/route-learning.js';
import { scopeIn, type PauseScope } from '../../domain/routing/route-pause.js';
import { keyOf } from '../../domain/routing/route-score.js';
import type { RouteConditions } from '../../domain/routing/routing.js';
import type { Change, HistoryEvent } from '../../engine/records/record.js';
import type { Runtime } from '../../engine/runner.js';
import { newId } from '../../lib/ids.js';
import type { Setup } from '../operations/context.js';

const HOUR_MS = 3_600_000;

/** What this process knows of the routes: the pauses of their parts, and what it has seen become of its requests. */
export class RouteMonitor {
  private readonly learning = new RouteLearning();
  private pauses: PauseScope[] = [];
  /** The present hour's, by route. */
  private readonly slices = new Map<string, RouteSlice>();
  private readonly unsaved = new Set<RouteSlice>();
  private process: string | undefined;

  constructor(
    private readonly setup: () => Setup,
    private readonly store: RouteStore,
    private readonly runtime: Pick<Runtime, 'clock' | 'random'>,
  ) {}

  readonly conditions = (): RouteConditions => ({
    now: this.runtime.clock.now(),
    pauses: this.pauses,
    scores: this.learning.scores,
  });

  setPauses(keys: Iterable<string>): void {
    this.pauses = [...keys].flatMap((key) => scopeIn(key) ?? []);
  }

  /** Starts from what the other processes have learnt. */
  async load(): Promise<void> {
    for (const { route, score } of await this.store.latestScores()) this.learning.adopt(route, score);
  }

  async save(): Promise<void> {
    const slices = [...this.unsaved];
    if (slices.length === 0) return;
    this.unsaved.clear();
    this.process ??= newId(this.runtime.clock.now(), this.runtime.random);
    await this.store.save(this.process, slices).catch((error: unknown) => {
      for (const slice of slices) this.unsaved.add(slice);
      throw error;
    });
  }

  note({ subject: order, history }: Change<Order>): void {
    for (const event of history) {
      const state = stateShownBy(event, order);
      if (!state || order.terms.isTest) continue;
      const { supplier = '', requestId = '' } = event;
      const now = this.runtime.clock.now();
      const sighting: Sighting = {
        supplier,
        product: order.product,
        carrier: this.setup().rules.carrierOf(order),
        requestId,
        state,
        ageMs: Math.max(0, now - (order.progress.request?.sentAt ?? now)),
        isRetry: order.progress.declinedRounds > (order.progress.round.tried.length === 0 ? 1 : 0),
      };
      this.learning.note(sighting, now);
      this.count(sighting, order, now);
    }
  }

  private count({ supplier, product, carrier, state, ageMs }: Sighting, order: Order, now: number): void {
    const key = keyOf({ supplier, product, carrier });
    const score = this.learning.scores.get(key);
    if (!score || (state === 'pending' && score.at !== now)) return;
    const at = now - (now % HOUR_MS);
    let slice = this.slices.get(key);
    if (slice?.at !== at) {
      slice = {
        at,
        supplier,
        product,
        carrier,
        score,
        ended: 0,
        charged: 0,
        duration_ms: 0,
        margin_fen: 0,
        with_margin: 0,
      };
      this.slices.set(key, slice);
    }
    this.unsaved.add(slice);
    slice.score = score;
    if (state === 'charged' || state === 'declined') slice.ended++;
    if (state !== 'charged') return;
    slice.charged++;
    slice.duration_ms += ageMs;
    const costFen = order.progress.request?.costFen ?? order.progress.request?.expectedCostFen;
    if (order.priceFen === null || costFen === undefined) return;
    slice.margin_fen += order.priceFen - costFen;
    slice.with_margin++;
  }
}

/** A bad account says nothing of a route, and an empty or unreachable supplier is its breaker's matter. */
function stateShownBy(
  { answer, reason, requestId, actor }: HistoryEvent,
  { status, progress }: Order,
): Sighting['state'] | undefined {
  if (requestId === undefined || actor !== undefined) return undefined;
  const isOpen = status === OrderStatus.CHARGING && progress.request?.id === requestId;
  if (answer === 'charged') return stateOf(status) === 'succeeded' ? 'charged' : 'pending';
  if (answer === 'declined') return reason === 'try-another' && !isOpen ? 'declined' : undefined;
  return answer === 'pending' ? 'pending' : answer === 'unknown' ? 'unclear' : undefined;
}
