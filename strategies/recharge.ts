import type { FailedOrderStrategy, SupplierTask } from '../src/orders/task.js';
import type { CallContext } from '../src/pool/call-context.js';
import type { Directory } from '../src/pool/directory.js';
import type { Supplier, SupplierAnswer } from '../src/suppliers/supplier.js';

/** For `RECEIVED`: the first send of a request, whose id is already on disk. */
export class RechargeStrategy implements FailedOrderStrategy<SupplierTask> {
  constructor(private readonly suppliers: Directory<Supplier>) {}

  execute({ supplier, request }: SupplierTask, call: CallContext): Promise<SupplierAnswer> {
    return this.suppliers.get(supplier).charge(request, call);
  }
}
