import type { z } from 'zod';
import type { MessageOperator } from '../../messages/operator.js';
import type { Books } from '../../operations/context.js';
import type { JobRunner } from '../../operations/job-runner.js';
import type { Operator } from '../../orders/operator.js';
import type { OrderRunner } from '../../orders/order-runner.js';
import type { Reconciler } from '../../statements/reconciler.js';

export interface AdminParts extends Books {
  orderOperator: Operator;
  messageOperator: MessageOperator;
  reconciler: Reconciler;
  orderRunner: OrderRunner;
  jobs: JobRunner;
  stopping: AbortSignal;
}

export interface Caller {
  name: string;
  access: 'read-only' | 'full';
}

/** What the OpenAPI document says of a path. */
export interface Described<Input = unknown, Output = unknown> {
  method: 'GET' | 'POST';
  /** With `{name}` for a parameter. */
  path: string;
  summary: string;
  /** The query of a GET, or the body of a POST. */
  input?: z.ZodType<Input>;
  /** An upload is the body, and its input is in the query. A download's handler writes it, and answers its name. */
  file?: 'upload' | 'download';
  /** If the handler checks its input itself. */
  documentedInput?: z.ZodType;
  output?: z.ZodType<Output>;
  /** By status, if not just 200. */
  answers?: Record<number, string>;
}

/** One path of the admin API. A GET never changes anything, and is all that a read-only operator may do. */
export interface Endpoint<Input = unknown, Output = unknown> extends Described<Input, Output> {
  input: z.ZodType<Input>;
  output: z.ZodType<Output>;
  handle(
    input: Input,
    request: { caller: Caller; params: Record<string, string>; filePath: string },
  ): Promise<NoInfer<Output>>;
}

/** Only lets the types of one endpoint's parts be checked against each other. */
export function endpoint<Input, Output>(definition: Endpoint<Input, Output>): Endpoint {
  return definition;
}
