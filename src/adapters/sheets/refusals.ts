import { InputError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';

export function refusalAt(line: number, cause: Reason): InputError {
  return new InputError({ code: 'at-line', line, cause });
}
