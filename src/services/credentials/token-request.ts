import { z } from 'zod';
import type { AccessToken, TokenAnswer } from '../../domain/credentials/access-token.js';
import type { Setup } from '../operations/context.js';
import { callParty } from '../operations/party-calls.js';

const secret = z.string().min(1).max(8192);
/** An issued pair may be the only one that works, so a time that makes no sense does not spoil it. */
const time = z.number().positive().max(8.64e15).transform(Math.floor).optional().catch(undefined);

const tokenAnswer: z.ZodType<TokenAnswer> = z.union([
  z.object({
    status: z.literal('issued'),
    token: z.object({
      accessToken: secret,
      expiresAt: time,
      refreshToken: secret.optional().catch(undefined),
      refreshExpiresAt: time,
    }),
  }),
  z.object({ status: z.literal('refused'), message: z.string().optional().catch(undefined) }),
  z.object({ status: z.enum(['unknown', 'not-sent']), message: z.string().optional().catch(undefined) }),
]);

export function secretsIn(token: AccessToken | undefined): string[] {
  return [token?.accessToken, token?.refreshToken].filter((value) => value !== undefined);
}

/** Asks a platform for a new token, on a worker. Never rejects. */
export async function requestToken(
  setup: Setup,
  name: string,
  current: AccessToken | undefined,
  now: () => number,
): Promise<TokenAnswer> {
  const outcome = await callParty(setup, {
    ...{ group: 'platforms', name, method: 'renewToken', args: [current ?? null] },
    secrets: secretsIn(current),
  });
  if (outcome.status !== 'returned') return { status: 'unknown', message: outcome.message };

  // What was returned is not quoted, since it may hold a token that nothing knows to hide.
  const { data: answer } = tokenAnswer.safeParse(outcome.value);
  if (!answer) return { status: 'unknown', message: 'renewToken did not return a valid answer' };
  if (answer.status !== 'issued') return answer;

  const { token } = answer;
  // As in OAuth, a refresh token that is not replaced stays good.
  if (token.refreshToken === undefined) {
    token.refreshToken = current?.refreshToken;
    token.refreshExpiresAt ??= current?.refreshExpiresAt;
  }
  if ((token.expiresAt ?? Infinity) > now()) return answer;
  return token.refreshToken === current?.refreshToken
    ? { status: 'unknown', message: 'the token that was issued has already expired' }
    : { status: 'issued', token: { ...token, expiresAt: undefined } };
}
