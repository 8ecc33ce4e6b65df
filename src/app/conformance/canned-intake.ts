import type { PlatformIntake } from '../../adapters/platforms/platform-type.js';
import type { Card } from '../../domain/orders/card.js';
import { freshProgress, type Order, type Terms } from '../../domain/orders/order.js';
import type { OrderResult } from '../../domain/orders/platform.js';
import { OrderStatus } from '../../domain/orders/status.js';

/** JavaScript would round it. */
export const NUMBER = '9007199254740993';
export const RESULT: OrderResult = {
  ...{ orderId: 'SAMPLE0000000000000000001', outOrderId: NUMBER, product: 'vip', account: '13800000000' },
  ...{ quantity: 1, succeeded: true, settledAt: 1_772_352_000_000 },
};

export const CARDS: Card[] = [
  { number: '0001', secret: 'SAMPLE-SECRET-1', expiresAt: '2099-12-31' },
  { secret: 'SAMPLE-SECRET-2' },
];

export type State = 'processing' | 'succeeded' | 'send-again' | 'conflict' | 'unknown';

/** Gives one outcome to whatever it is asked. */
export class CannedIntake implements PlatformIntake {
  asked: string | undefined;

  takesCards = false;

  /** `cards` are those of its order, if that is for cards and has succeeded. */
  constructor(
    private readonly state: State,
    private readonly cards?: Card[],
  ) {}

  sellsCards = (): boolean => this.cards !== undefined;

  submit: PlatformIntake['submit'] = ({ outOrderId, takesCards = false }) => {
    this.takesCards = takesCards;
    this.asked = `order ${outOrderId}`;
    if (this.state === 'send-again') return Promise.resolve({ verdict: 'send-again' });
    const order = this.order();
    return Promise.resolve(
      this.state === 'conflict'
        ? { verdict: 'conflict', order }
        : { verdict: 'accepted', order, isRepeat: true, cards: this.cards },
    );
  };

  find: PlatformIntake['find'] = async (outOrderId) => {
    const lookup = await this.store(`query ${outOrderId}`);
    return this.state === 'unknown' ? { verdict: 'unknown' } : lookup;
  };

  cancel: PlatformIntake['cancel'] = (outOrderId) => this.store(`cancel ${outOrderId}`);

  bar: PlatformIntake['bar'] = (outOrderId, refusal) =>
    this.store(`${refusal === 'malformed' ? 'a malformed order' : 'query'} ${outOrderId}`);

  /** Nothing is stored here, so an unknown number is left undecided. */
  private store(asked: string): ReturnType<PlatformIntake['cancel']> {
    this.asked = asked;
    const isHeld = this.state === 'processing' || this.state === 'succeeded';
    return Promise.resolve(
      isHeld ? { verdict: 'found', order: this.order(), cards: this.cards } : { verdict: 'send-again' },
    );
  }

  private order(): Order {
    const { orderId: id, outOrderId, product, account, quantity, settledAt: receivedAt } = RESULT;
    const terms: Terms = {
      productCode: product,
      routes: [],
      deadlineMs: 1,
      whenExhausted: 'fail',
      deliversCards: this.cards && true,
    };
    const status = this.state === 'succeeded' ? OrderStatus.CHARGED : OrderStatus.CHARGING;
    return {
      ...{ id, platform: 'adapter', outOrderId, product, account, quantity, receivedAt, terms, status },
      ...{ priceFen: null, traceId: '', progress: freshProgress(receivedAt, terms) },
    };
  }
}
