// Tries each supplier's and platform's credentials with calls that charge nothing.
import { z } from 'zod';
import { supplierAnswer } from '../../adapters/suppliers/supplier-type.js';
import { supplierTypeOf } from '../../adapters/suppliers/supplier-types.js';
import { newRequestId } from '../../domain/orders/request-id.js';
import type { ChargeRequest, SupplierAnswer } from '../../domain/orders/supplier.js';
import { offerToTest, TEST_PLATFORM } from '../../domain/orders/test-order.js';
import type { TranscriptEntry } from '../../lib/http/transcript.js';
import { newId, secureRandom } from '../../lib/ids.js';
import type { AccessTokens } from '../credentials/access-tokens.js';
import type { Setup } from '../operations/context.js';
import { callParty } from '../operations/party-calls.js';
import { askBalance } from '../orders/balances.js';
import type { Verdict } from './finding.js';

const NOTHING_TO_ASK: Verdict = ['unchecked', { code: 'nothing-to-ask' }];
/** How the HTTP client records an answer, even one that it could not read. */
const ANSWERED = /HTTP \d{3}|^the answer /;
const credentialsAnswer = z.object({ areAccepted: z.boolean(), message: z.string().default('') });

export async function checkSupplier(setup: Setup, name: string): Promise<Verdict[]> {
  const settings = setup.config.suppliers.get(name);
  if (settings && supplierTypeOf(settings).isStock) return [];
  const { canTellBalance, canQuery } = setup.rules.suppliers.get(name) ?? {};
  const verdicts: Verdict[] = [];
  if (canTellBalance) verdicts.push(await checkBalance(setup, name));
  if (canQuery) verdicts.push(await checkQuery(setup, name));
  return verdicts.length > 0 ? verdicts : [NOTHING_TO_ASK];
}

export async function checkPlatform(setup: Setup, tokens: AccessTokens, name: string): Promise<Verdict[]> {
  const token = await tokens.obtain(name);
  const { failure, warnings = [] } = token?.status ?? {};
  if (failure) return [['failed', { code: 'alert-token-unrenewed', platform: name, cause: failure.message }]];
  const verdicts = warnings.map(({ messageCode }): Verdict => ['failed', messageCode]);

  const outcome = await callParty(setup, {
    group: 'platforms',
    name,
    method: 'checkCredentials',
    args: [],
    isRecorded: true,
    accessToken: token?.accessToken,
  });
  if (outcome.status === 'no-such-method') {
    if (token?.accessToken === undefined) return [NOTHING_TO_ASK, ...verdicts];
    return [['ok', { code: token.wasAsked ? 'credentials-work' : 'holds-token' }], ...verdicts];
  }
  const answer = outcome.status === 'returned' ? credentialsAnswer.safeParse(outcome.value).data : undefined;
  if (answer?.areAccepted) return [['ok', { code: 'credentials-work' }, outcome.transcript], ...verdicts];
  const cause = answer?.message ?? outcome.message ?? 'not a valid answer';
  return [failureOf('credentials-fail', cause, outcome.transcript), ...verdicts];
}

async function checkBalance(setup: Setup, name: string): Promise<Verdict> {
  const answer = await askBalance(setup, name, { isRecorded: true });
  return 'balanceFen' in answer
    ? ['ok', { code: 'has-balance', balanceFen: answer.balanceFen }, answer.transcript]
    : failureOf('no-balance-given', answer.message, answer.transcript);
}

/** It also shows that a request which never arrived would be recognised. */
async function checkQuery(setup: Setup, name: string): Promise<Verdict> {
  const { answer, cause, transcript } = await query(setup, name, madeUpRequest(setup, name));
  if (answer?.status === 'not-found') return ['ok', { code: 'query-works' }, transcript];

  const isAboutOrder =
    answer?.status === 'declined'
      ? answer.reason !== 'unavailable'
      : answer?.status === 'charged' || answer?.status === 'pending';
  if (answer && isAboutOrder) return ['failed', { code: 'query-misread', answer: answer.status }, transcript];
  return failureOf('query-unread', cause, transcript);
}

/** A call that got no answer says nothing about the credentials. */
function failureOf(
  code: 'credentials-fail' | 'no-balance-given' | 'query-unread',
  cause: string,
  transcript: TranscriptEntry[] | undefined,
): Verdict {
  const last = transcript?.at(-1);
  // A call may time out before its request is recorded.
  const isUnanswered = last ? !ANSWERED.test(last.answer) : cause === 'timed out';
  return ['failed', { code: isUnanswered ? 'not-reached' : code, cause }, transcript];
}

/** `cause` says why the answer is not the one that was hoped for. */
export async function query(
  setup: Setup,
  name: string,
  request: ChargeRequest,
): Promise<{ answer?: SupplierAnswer; cause: string; transcript?: TranscriptEntry[] }> {
  const task = { group: 'suppliers', name, method: 'query', isRecorded: true } as const;
  const outcome = await callParty(setup, { ...task, args: [request] });
  const answer = outcome.status === 'returned' ? supplierAnswer.safeParse(outcome.value).data : undefined;
  const cause = answer?.message ?? outcome.message ?? answer?.status ?? 'not a valid answer';
  return { answer, cause, transcript: outcome.transcript };
}

function madeUpRequest({ config }: Setup, supplier: string): ChargeRequest {
  const [name = '1', product] =
    [...config.products].find(([, { offers }]) => offers.some((offer) => offer.supplier === supplier)) ?? [];
  const outOrderId = newId(Date.now(), secureRandom);
  return {
    ...{ requestId: newRequestId(outOrderId, secureRandom), platform: TEST_PLATFORM, outOrderId },
    product: product ? offerToTest(name, product, supplier).code : name,
    ...{ account: '13800000000', quantity: 1, faceValueFen: product?.faceValueFen ?? 100 },
  };
}
