// The English of each reason. The admin API and `--json` give these texts too, so programs may depend on them.
import { ALERTS } from './alerts.js';
import { ACTIONS, CHANGES } from './changes.js';
import { CHECKS } from './checks.js';
import { DATABASE } from './database.js';
import { DISCREPANCIES, CLAUSES } from './discrepancies.js';
import { PARKED, FAILURES } from './endings.js';
import { FILE_ROWS } from './file-rows.js';
import { FILES } from './files.js';
import { REFUSALS } from './refusals.js';
import { REPORTS } from './reports.js';
import { REQUESTS } from './requests.js';
import { ROUTES } from './routes.js';
import { SEARCHES } from './searches.js';
import { STATEMENTS } from './statements.js';
import { TOKENS } from './tokens.js';
import { UNATTENDED } from './unattended.js';

export const ENGLISH = {
  ...PARKED,
  ...FAILURES,
  ...ACTIONS,
  ...CHANGES,
  ...DISCREPANCIES,
  ...CLAUSES,
  ...REFUSALS,
  ...DATABASE,
  ...ALERTS,
  ...CHECKS,
  ...ROUTES,
  ...REQUESTS,
  ...SEARCHES,
  ...REPORTS,
  ...FILES,
  ...UNATTENDED,
  ...FILE_ROWS,
  ...STATEMENTS,
  ...TOKENS,
  'check-signs':
    '{finding:reason}; if a minus marks its charges, see suppliers.{supplier}.statement.negativeCharges',
  counted: '{total:count} × {cause:reason}',
  verbatim: '{text:phrase}',
} as const;

export type ReasonCode = keyof typeof ENGLISH;
