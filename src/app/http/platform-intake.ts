import type { PlatformIntake } from '../../adapters/platforms/platform-type.js';
import type { Card } from '../../domain/orders/card.js';
import type { Order } from '../../domain/orders/order.js';
import type { InboundRequest } from '../../lib/http/inbound.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import type { Services } from '../../services/services.js';

/** Binds intake to one platform's name, and continues the trace of each request. */
export function platformIntake(
  { orderIntake: intake, cards, setup }: Services,
  platform: string,
): PlatformIntake {
  const cardsOf = (order: Order): Promise<Card[] | undefined> => cards.ofOrder(order);
  const traceOf = ({ headers }: InboundRequest): string => traceIdFrom(headers.traceparent);
  return {
    sellsCards: (productCode) => setup().rules.findProduct(platform, productCode)?.deliversCards ?? false,
    submit: (order, request) =>
      intake.withCards(() => intake.submit({ platform, traceId: traceOf(request), ...order }), cardsOf),
    bar: (outOrderId, refusal, request) =>
      intake.withCards(
        () => intake.bar({ platform, outOrderId, traceId: traceOf(request) }, refusal),
        cardsOf,
      ),
    cancel: (outOrderId, request) =>
      intake.withCards(() => intake.cancel({ platform, outOrderId, traceId: traceOf(request) }), cardsOf),
    find: (outOrderId) => intake.withCards(() => intake.find(platform, outOrderId), cardsOf),
  };
}
