import type { z } from 'zod';
import type { PathDocs } from '../../../lib/http/path-docs.js';
import type { JobRunner } from '../../../services/operations/job-runner.js';
import type { Services } from '../../../services/services.js';

export interface AdminParts {
  services: Services;
  jobs: JobRunner;
  stopping: AbortSignal;
}

export interface Caller {
  name: string;
  access: 'read-only' | 'full';
}

/** One path of the admin API. A GET never changes anything, and is all that a read-only operator may do. */
export interface Endpoint<Input = unknown, Output = unknown> extends PathDocs<Input, Output> {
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
