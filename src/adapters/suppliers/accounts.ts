// Which configured suppliers draw on the same money.
import { md5 } from '../../lib/digest.js';
import { supplierTypeOf, type SupplierSettings } from './supplier-types.js';

export interface WatchedAccount {
  /** Changes if a supplier joins or leaves it, or is pointed elsewhere. */
  id: string;
  suppliers: string[];
  lagMs: number;
}

interface Member {
  name: string;
  keys: string[];
  isWatched: boolean;
  lagMs: number;
}

/** Those whose balance is held against our requests. */
export function watchedAccounts(suppliers: ReadonlyMap<string, SupplierSettings>): WatchedAccount[] {
  let groups: Member[][] = [];
  for (const [name, settings] of suppliers) {
    const member = memberOf(name, settings);
    const isShared = (group: Member[]): boolean =>
      group.some(({ keys }) => keys.some((key) => member.keys.includes(key)));
    groups = [...groups.filter((group) => !isShared(group)), [...groups.filter(isShared).flat(), member]];
  }
  return groups
    .filter((group) => group.every(({ isWatched }) => isWatched))
    .map((group) => ({
      id: md5(String(group.map((member) => JSON.stringify(member)).sort())),
      suppliers: group.map(({ name }) => name),
      lagMs: Math.max(...group.map(({ lagMs }) => lagMs)),
    }));
}

function memberOf(name: string, settings: SupplierSettings): Member {
  const type = supplierTypeOf(settings);
  const own = `${settings.type} ${type.account?.(settings) ?? type.identity(settings)}`;
  const { balanceAccount, watchBalance = true, balanceLag = 0 } = settings as Partial<BalanceSettings>;
  const keys = balanceAccount === undefined ? [own] : [own, `named ${balanceAccount}`];
  return { name, keys, isWatched: watchBalance, lagMs: balanceLag };
}

type BalanceSettings = Extract<SupplierSettings, { type: 'juhe' }>;
