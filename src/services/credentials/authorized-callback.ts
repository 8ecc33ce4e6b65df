import type { OrderOutcome } from '../../domain/orders/task.js';
import type { TaskSecrets } from '../../engine/pool/batches.js';
import type { Interruption } from '../../engine/records/lifecycle.js';
import { within, type Clock } from '../../lib/time/clock.js';
import type { AccessTokens } from './access-tokens.js';

type Outcome = OrderOutcome | Interruption;

export interface Callback {
  platform: string;
  /** By the monotonic clock: the last moment at which a call can begin and still end within its lease. */
  startBy: number;
  send(secrets: TaskSecrets): Promise<Outcome>;
}

/**
 * Makes a callback with the platform's token. If that has expired and another can be had in time, it is made once more,
 * so that a routine renewal on another node trips no breaker and delays no buyer.
 */
export async function callBackWithToken(
  { platform, startBy, ...callback }: Callback,
  tokens: AccessTokens,
  clock: Clock,
): Promise<Outcome> {
  const current = (): TaskSecrets => {
    const keeper = tokens.keeperOf(platform);
    return { accessToken: keeper?.held.token?.accessToken, secrets: keeper?.secrets };
  };
  const replace = (rejected: string | undefined): Promise<void> =>
    within(
      clock,
      Math.max(0, startBy - clock.monotonic()) / 2,
      tokens.replace(platform, rejected),
      () => undefined,
    );

  if (current().accessToken === undefined) await replace(undefined);
  const first = current();
  const outcome = await callback.send(first);
  if (outcome.status === 'delivered' && tokens.keeperOf(platform)?.held.chain.isRejected)
    tokens.noteAccepted(platform, first.accessToken);
  if (!isTokenExpired(outcome)) return outcome;

  await replace(first.accessToken);
  const second = current();
  if (second.accessToken === first.accessToken) return outcome;
  const repeated = await callback.send(second);
  if (isTokenExpired(repeated)) void tokens.replace(platform, second.accessToken);
  return repeated;
}

function isTokenExpired(outcome: Outcome): boolean {
  return 'isTokenExpired' in outcome && outcome.isTokenExpired === true;
}
