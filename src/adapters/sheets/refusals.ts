import { InputError } from '../../lib/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';

export function refusalAt(line: number, cause: Reason): InputError {
  return new InputError({ code: 'at-line', line, cause });
}
