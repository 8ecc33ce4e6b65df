import type { Notification } from '../../adapters/suppliers/notification.js';
import { supplierAnswer } from '../../adapters/suppliers/supplier-type.js';
import { supplierTypeOf, type SupplierSettings } from '../../adapters/suppliers/supplier-types.js';
import type { ChargeRequest, DeclineReason, Supplier } from '../../domain/orders/supplier.js';
import type { HttpHandler } from '../../lib/http/inbound.js';
import { answering, FAULTS, NONSENSE, type Behaviour } from './faulty-vendor.js';
import { checkList, type ListSample } from './order-list.js';
import { deliverSample, forged, type SampleAnswer, type SampleRequest } from './samples.js';
import { Trial, type Subject } from './trial.js';

const ORDER: ChargeRequest = {
  requestId: 'SAMPLE00000000000000000000000001',
  ...{
    platform: 'shop',
    outOrderId: 'N1',
    product: '1',
    account: '13800000000',
    quantity: 1,
    faceValueFen: 5000,
  },
};

type Call = 'charge' | 'query';
type Reading = 'charged' | 'pending' | 'not-found' | 'not-sent' | 'unknown' | DeclineReason;

export interface SupplierConformance extends Subject {
  /** Changes the order that is sent, such as its `product` or `data`. */
  order?: Partial<ChargeRequest>;
  /** Answers from the vendor's API page, each with what it must be read as. */
  answers?: { to: Call; answer: SampleAnswer; is: Reading }[];
  /** A page of the vendor's list of orders, with what it must be read as. */
  list?: ListSample;
  /** An authentic notification about this request. */
  notification?(requestId: string): SampleRequest;
}

/** Resolves to the names of the checks that were made. Rejects with a list of those that failed. */
export function assertSupplierConforms(subject: SupplierConformance): Promise<string[]> {
  return Trial.run(async (trial) => {
    const config = trial.configOf('suppliers', subject);
    const settings = config.suppliers.get('adapter') as SupplierSettings;
    const supplier = await supplierTypeOf(settings).connect(settings, config.directory);
    const checks = new SupplierChecks(trial, supplier, { ...ORDER, ...subject.order });

    await checks.requests();
    await checks.faults('charge');
    if (supplier.query) await checks.faults('query');
    for (const [index, { to, answer, is }] of (subject.answers ?? []).entries())
      await trial.check(`sample answer ${index + 1} is ${is}`, () =>
        checks.misreading(to, answering(answer), is),
      );
    if (supplier.list ?? subject.list) await checkList(trial, supplier, subject.list);
    if (!subject.notification) return;

    const taken: Notification[] = [];
    const handlers = supplierTypeOf(settings).notifications?.(settings, {
      onNotification: (notification) => Promise.resolve(taken.push(notification) > 0),
      askWorker: trial.askerOf(supplier),
    });
    await checks.notifications(
      subject.notification.bind(subject),
      handlers ?? [],
      taken,
      supplierTypeOf(settings).secrets(settings),
    );
  });
}

class SupplierChecks {
  constructor(
    private readonly trial: Trial,
    private readonly supplier: Supplier,
    private readonly order: ChargeRequest,
  ) {}

  async requests(): Promise<void> {
    const { trial, order } = this;
    const sent: Partial<Record<Call, string[]>> = {};
    // The query comes first, since it is the harmless one if the adapter ignores our URL.
    for (const kind of this.supplier.query ? (['query', 'charge'] as const) : (['charge'] as const)) {
      await this.read(kind, answering({ status: 500, body: '' })).catch(() => undefined);
      trial.assertReachedVendor();
      sent[kind] = trial.vendor.requests;
      const hasId = trial.vendor.requests.some((request) => request.includes(order.requestId));
      await trial.check(`the ${kind} carries the request id`, () =>
        Promise.resolve(hasId ? undefined : 'without it, a request whose answer is lost cannot be found'),
      );
    }
    if (sent.query)
      await trial.check('the query does not charge', () =>
        Promise.resolve(
          sent.query?.some((request) => sent.charge?.[0] === request)
            ? 'it made the same request as the charge'
            : undefined,
        ),
      );
    await trial.check('nothing is sent after the deadline', async () => {
      trial.vendor.play(answering({ body: '' }));
      await trial.call((call) => this.supplier.charge(order, call), 0);
      return trial.vendor.requests.length > 0 ? 'a request was sent' : undefined;
    });
  }

  async faults(kind: Call): Promise<void> {
    for (const [name, behaviour] of Object.entries({ ...FAULTS, ...NONSENSE })) {
      await this.trial.check(`${name} to a ${kind} is unknown, after one request`, async () => {
        const misreading = await this.misreading(kind, behaviour, 'unknown');
        const { length } = this.trial.vendor.requests;
        return (
          misreading ?? (length > 1 ? `${length} requests were sent; budan does the retrying` : undefined)
        );
      });
    }
  }

  async misreading(kind: Call, behaviour: Behaviour, expected: Reading): Promise<string | undefined> {
    const reading = await this.read(kind, behaviour);
    return reading === expected ? undefined : `it was read as ${reading}`;
  }

  async notifications(
    sampleFor: (requestId: string) => SampleRequest,
    handlers: HttpHandler[],
    taken: Notification[],
    secrets: string[],
  ): Promise<void> {
    const { requestId } = this.order;
    const sample = sampleFor(requestId);
    await this.trial.check('an authentic notification names its request', async () => {
      const { status } = await deliverSample(handlers, sample);
      return taken.pop()?.requestId === requestId
        ? undefined
        : `it was answered with ${status}, and named another or none`;
    });
    await this.trial.check('a notification that was changed on the way is refused', async () => {
      await deliverSample(handlers, forged(sample, requestId, secrets)).catch(() => undefined);
      return taken.length > 0 ? 'it was taken' : undefined;
    });
  }

  private async read(kind: Call, behaviour: Behaviour): Promise<Reading> {
    this.trial.vendor.play(behaviour);
    const given = await this.trial.call(async (call) => this.supplier[kind]?.(this.order, call));
    const { data: answer } = supplierAnswer.safeParse(given);
    if (!answer) throw new Error(`not a valid answer: ${JSON.stringify(given)}`);
    return answer.status === 'declined' ? answer.reason : answer.status;
  }
}
