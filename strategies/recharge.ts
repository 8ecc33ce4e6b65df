import type { Supplier, SupplierAnswer } from '../src/domain/orders/supplier.js';
import type { FailedOrderStrategy, SupplierTask } from '../src/domain/orders/task.js';
import type { CallContext } from '../src/engine/pool/call-context.js';
import type { Registry } from '../src/lib/registry.js';

/** For `RECEIVED`: the first send of a request, whose id is already on disk. */
export class RechargeStrategy implements FailedOrderStrategy<SupplierTask> {
  constructor(private readonly suppliers: Registry<Supplier>) {}

  execute({ supplier, request }: SupplierTask, call: CallContext): Promise<SupplierAnswer> {
    return this.suppliers.get(supplier).charge(request, call);
  }
}
