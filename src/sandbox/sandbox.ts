import { Douyin } from './douyin.js';
import { Fulu } from './fulu.js';
import { HttpSupplier } from './http-supplier.js';
import { JdGameCard } from './jd-game-card.js';
import { JdGeneralTrade } from './jd-general-trade.js';
import { Jisuapi } from './jisuapi.js';
import { Juhe } from './juhe.js';
import { Kasushou } from './kasushou.js';
import { Ledger } from './ledger.js';
import type { Party } from './party.js';
import { Pinduoduo } from './pinduoduo.js';
import { Shop } from './shop.js';

/** An outside world on loopback: a platform and a supplier of each type, and one ledger of what they saw. */
export class Sandbox {
  readonly ledger = new Ledger();
  readonly platforms = {
    shop: new Shop('shop', this.ledger),
    pdd: new Pinduoduo('pdd', this.ledger),
    jd: new JdGameCard('jd', this.ledger),
    jd2: new JdGeneralTrade('jd2', this.ledger),
    dy: new Douyin('dy', this.ledger),
  };
  readonly suppliers = {
    own: new HttpSupplier('own', this.ledger),
    juhe: new Juhe('juhe', this.ledger),
    jisu: new Jisuapi('jisu', this.ledger),
    fulu: new Fulu('fulu', this.ledger),
    kss: new Kasushou('kss', this.ledger),
  };

  get parties(): Party[] {
    return [...Object.values(this.platforms), ...Object.values(this.suppliers)];
  }

  /** The `platforms` and `suppliers` of a configuration that uses it. */
  get settings(): Record<'platforms' | 'suppliers', Record<string, object>> {
    const byName = (parties: Record<string, Party>): Record<string, object> =>
      Object.fromEntries(Object.values(parties).map(({ name, settings }) => [name, settings]));
    return { platforms: byName(this.platforms), suppliers: byName(this.suppliers) };
  }

  async start(): Promise<this> {
    await Promise.all(this.parties.map((party) => party.start()));
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all(this.parties.map((party) => party.stop()));
  }
}
