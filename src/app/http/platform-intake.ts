import type { PlatformIntake } from '../../adapters/platforms/platform-type.js';
import { traceIdFrom } from '../../lib/logging/trace.js';
import type { OrderIntake } from '../../services/orders/intake.js';

/** Binds intake to one platform's name, and continues the trace of each request. */
export function platformIntake(intake: OrderIntake, platform: string): PlatformIntake {
  return {
    submit: (order, { headers }) =>
      intake.submit({ platform, traceId: traceIdFrom(headers.traceparent), ...order }),
    bar: (outOrderId, refusal, { headers }) =>
      intake.bar({ platform, outOrderId, traceId: traceIdFrom(headers.traceparent) }, refusal),
    cancel: (outOrderId, { headers }) =>
      intake.cancel({ platform, outOrderId, traceId: traceIdFrom(headers.traceparent) }),
    find: (outOrderId) => intake.find(platform, outOrderId),
  };
}
