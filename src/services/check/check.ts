// What a merchant runs before the first real order.
import { hostname } from 'node:os';
import { z } from 'zod';
import { deliver } from '../../adapters/alerts/alert-delivery.js';
import { consoleUrlOf } from '../../adapters/settings/console-url.js';
import type { Alert } from '../../domain/alerts/alert-rules.js';
import { orderData } from '../../domain/orders/order-data.js';
import type { TestOrderRequest } from '../../domain/orders/test-order.js';
import type { CheckReport, Finding } from '../../domain/views/check.js';
import type { JobContext } from '../../engine/job.js';
import { durationMs } from '../../lib/input/durations.js';
import { identifier, switchedOn } from '../../lib/input/fields.js';
import { InputError } from '../../lib/reasons/errors.js';
import type { AccessTokens } from '../credentials/access-tokens.js';
import type { Setup } from '../operations/context.js';
import { checkPlatform, checkSupplier } from './credentials.js';
import { findingOf, isOk, type Verdict } from './finding.js';
import { makeTestOrder, productToTest, verdictOnTestOrder, type OrderServices } from './test-order.js';

type Services = OrderServices & { setup: () => Setup; accessTokens: AccessTokens };

export const checkRequest = z.strictObject({
  alert: switchedOn.describe('Send a test alert'),
  supplier: identifier.optional().describe('Check this supplier alone'),
  charge: switchedOn.describe('Make one real order at that supplier'),
  ...{ product: identifier.optional(), account: identifier.optional(), data: orderData.optional() },
  wait: durationMs.prefault('1m').describe("How long to wait for the order's result"),
});
type CheckRequest = z.output<typeof checkRequest>;

export async function runChecks(
  services: Services,
  request: CheckRequest,
  context: JobContext,
): Promise<CheckReport> {
  const testOrder = testOrderIn(services, request);
  const findings = [
    findingOf({ subject: 'configuration' }, ['ok', { code: 'is-valid' }]),
    findingOf({ subject: 'database' }, await checkDatabase(services)),
    ...(await checkParties(services, request.supplier)),
  ];
  if (request.alert) findings.push(findingOf({ subject: 'alerts' }, await sendTestAlert(services)));
  if (!testOrder) return { ok: isOk(findings), findings };

  if (forbidsTestOrder(findings))
    return {
      ok: false,
      findings: [...findings, findingOf({ subject: 'order' }, ['failed', { code: 'test-not-made' }])],
    };

  const order = await makeTestOrder(services, { ...testOrder, waitMs: request.wait }, context);
  findings.push(
    findingOf(
      { subject: 'order', name: order.outOrderId },
      await verdictOnTestOrder(services.setup(), testOrder, order),
    ),
  );
  return { ok: isOk(findings), findings, order };
}

/** A vendor's "no such order" may be undocumented, so that alone is let pass if its balance shows that the credentials work. */
function forbidsTestOrder(findings: Finding[]): boolean {
  const ofSupplier = findings.filter(({ subject }) => subject === 'supplier');
  const hasBalance = ofSupplier.some(({ messageCode }) => messageCode.code === 'has-balance');
  return !isOk(ofSupplier.filter(({ messageCode }) => !(hasBalance && messageCode.code === 'query-unread')));
}

/** Throws before any call is made, if the request makes no sense. */
function testOrderIn(
  services: Services,
  { charge, supplier, product, account, data }: CheckRequest,
): TestOrderRequest | undefined {
  if (supplier !== undefined && !services.config.suppliers.has(supplier))
    throw new InputError({ code: 'not-configured', party: 'supplier', name: supplier });
  if (!charge) {
    if ((product ?? account ?? data) === undefined) return undefined;
    throw new InputError({ code: 'test-needs-charge' });
  }
  const isForCards = product !== undefined && services.config.products.get(product)?.deliversCards;
  if (supplier === undefined || product === undefined || (account === undefined && !isForCards))
    throw new InputError({ code: 'test-incomplete' });
  const order = { supplier, product, account: account ?? '', data };
  productToTest(services, order);
  return order;
}

async function checkDatabase({ store }: Services): Promise<Verdict> {
  await store.now();
  const { trouble } = store.guard;
  return trouble ? ['failed', trouble.messageCode] : ['ok', { code: 'is-usable' }];
}

async function checkParties(
  { setup, config, accessTokens }: Services,
  only: string | undefined,
): Promise<Finding[]> {
  const check = async (subject: 'supplier' | 'platform', name: string): Promise<Finding[]> => {
    const verdicts = await (subject === 'supplier'
      ? checkSupplier(setup(), name)
      : checkPlatform(setup(), accessTokens, name));
    return verdicts.map((verdict) => findingOf({ subject, name }, verdict));
  };
  if (only !== undefined) return check('supplier', only);
  const checks = [
    ...[...config.suppliers.keys()].map((name) => check('supplier', name)),
    ...[...config.platforms.keys()].map((name) => check('platform', name)),
  ];
  return (await Promise.all(checks)).flat();
}

async function sendTestAlert({ setup }: Services): Promise<Verdict> {
  const { config, redactor } = setup();
  if (!config.alerts) return ['failed', { code: 'no-alerts' }];
  const alert: Alert = {
    key: 'test',
    kind: 'test',
    count: 1,
    state: 'firing',
    cause: { code: 'test-alert', host: hostname() },
  };
  const channel = {
    settings: config.alerts,
    redactor,
    language: config.language,
    consoleUrl: consoleUrlOf(config),
  };
  const { failure } = (await deliver([alert], channel, undefined, Date.now())).delivery;
  return failure
    ? ['failed', { code: 'alert-refused', cause: failure.message }]
    : ['ok', { code: 'alert-sent' }];
}
