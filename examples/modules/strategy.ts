// Wraps the strategy for RECEIVED orders: a player on the blocklist is declined before any supplier is called.
import type { StrategyFactory, SupplierTask } from 'budan';

const BLOCKED = new Set(['cheater-1', 'cheater-2']);

const create: StrategyFactory<SupplierTask> = ({ builtIn }) => ({
  execute(task, call) {
    if (!BLOCKED.has(task.request.account)) return builtIn.execute(task, call);
    return Promise.resolve({ status: 'declined', reason: 'final', message: 'the player is blocked' });
  },
});

export default create;
