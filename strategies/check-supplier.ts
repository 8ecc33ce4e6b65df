import type { Supplier, SupplierAnswer } from '../src/domain/orders/supplier.js';
import type { FailedOrderStrategy, SupplierTask } from '../src/domain/orders/task.js';
import type { CallContext } from '../src/engine/pool/call-context.js';
import type { Registry } from '../src/lib/registry.js';

/** For `CHARGING`: asks what became of the request, or repeats it where the lifecycle found that safe. */
export class CheckSupplierStrategy implements FailedOrderStrategy<SupplierTask> {
  constructor(private readonly suppliers: Registry<Supplier>) {}

  async execute({ supplier: name, step, request }: SupplierTask, call: CallContext): Promise<SupplierAnswer> {
    const supplier = this.suppliers.get(name);
    if (step === 'repeat') return supplier.charge(request, call);
    return (
      (await supplier.query?.(request, call)) ?? { status: 'unknown', message: 'the query gave no answer' }
    );
  }
}
