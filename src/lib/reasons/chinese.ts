import { ALERTS_IN_CHINESE } from './alerts.js';
import { ACTIONS_IN_CHINESE, CHANGES_IN_CHINESE } from './changes.js';
import { CHECKS_IN_CHINESE } from './checks.js';
import { DATABASE_IN_CHINESE } from './database.js';
import { DISCREPANCIES_IN_CHINESE, CLAUSES_IN_CHINESE } from './discrepancies.js';
import { PARKED_IN_CHINESE, FAILURES_IN_CHINESE } from './endings.js';
import type { ReasonCode } from './english.js';
import { FILE_ROWS_CHINESE } from './file-rows.js';
import { FILES_CHINESE } from './files.js';
import { REFUSALS_IN_CHINESE } from './refusals.js';
import { REPORTS_IN_CHINESE } from './reports.js';
import { REQUESTS_IN_CHINESE } from './requests.js';
import { ROUTES_IN_CHINESE } from './routes.js';
import { SEARCHES_IN_CHINESE } from './searches.js';
import { STATEMENTS_IN_CHINESE } from './statements.js';
import { TOKENS_IN_CHINESE } from './tokens.js';
import { UNATTENDED_IN_CHINESE } from './unattended.js';

export const CHINESE: Record<ReasonCode, string> = {
  ...PARKED_IN_CHINESE,
  ...FAILURES_IN_CHINESE,
  ...ACTIONS_IN_CHINESE,
  ...CHANGES_IN_CHINESE,
  ...DISCREPANCIES_IN_CHINESE,
  ...CLAUSES_IN_CHINESE,
  ...REFUSALS_IN_CHINESE,
  ...DATABASE_IN_CHINESE,
  ...ALERTS_IN_CHINESE,
  ...CHECKS_IN_CHINESE,
  ...ROUTES_IN_CHINESE,
  ...REQUESTS_IN_CHINESE,
  ...SEARCHES_IN_CHINESE,
  ...REPORTS_IN_CHINESE,
  ...FILES_CHINESE,
  ...FILE_ROWS_CHINESE,
  ...UNATTENDED_IN_CHINESE,
  ...STATEMENTS_IN_CHINESE,
  ...TOKENS_IN_CHINESE,
  'check-signs':
    '{finding:reason}；如果该供应商用负数表示扣款，请设置 suppliers.{supplier}.statement.negativeCharges',
  counted: '{total:count} 笔，{cause:reason}',
  verbatim: '{text:phrase}',
};
