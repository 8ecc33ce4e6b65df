import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ReconciliationReport } from '../../domain/views/statements.js';
import { ApiError, post, queryString, session, type Query } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { t, word } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Confirmation } from './dialog.js';
import { Card, Problem } from './display.js';
import { FileInput } from './file-input.js';
import { Field, Form, RunButtons } from './form.js';
import { ReconciliationResult } from './reconciliation-result.js';

export function StatementForm({ onReconciled }: { onReconciled: () => void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [isOfPlatform, setOfPlatform] = useState(false);
  const [wantsFetch, setWantsFetch] = useState(false);
  const isFetched = wantsFetch && !isOfPlatform;
  const [report, setReport] = useState<ReconciliationReport>();
  const [doubt, setDoubt] = useState<{ text: string; query: Query }>();
  const { isBusy, error, attempt } = useAttempt();

  const upload = async (query: Query): Promise<void> => {
    const file = input.current?.files?.[0];
    setReport(undefined);
    try {
      setReport(
        await (isFetched
          ? post<ReconciliationReport>('statements/fetch', query)
          : post<ReconciliationReport>(
              `statements${queryString({ ...query, name: file?.name })}`,
              file ?? '',
            )),
      );
    } catch (error) {
      if (!(error instanceof ApiError) || error.reason?.code !== 'statement-doubtful') throw error;
      setDoubt({ text: error.message, query });
    } finally {
      // Also after an error: the answer may have been lost, and the file taken.
      if (query.dryRun === 'false') onReconciled();
    }
  };
  const submit = ({ submitter, party = '', ...values }: Query): void => {
    const [side = '', name] = party.split(':');
    attempt(() => upload({ ...values, [side]: name, dryRun: String(submitter !== 'real') }));
  };

  return (
    <Card title={t('Reconcile a statement or a bill', '对账')}>
      <Form class="filters" onSubmit={submit}>
        <PartyChoice onChange={(side) => setOfPlatform(side === 'platform')} />
        <Field label={t('Day', '账单日期')}>
          <input
            type="date"
            name="date"
            required
            defaultValue={formatTime(Date.now() - 86_400_000).slice(0, 10)}
          />
        </Field>
        <Field label={t('Last day, if several', '截止日期（多日账单）')}>
          <input type="date" name="until" disabled={isFetched} />
        </Field>
        <Field label={t('File: CSV, xlsx or zip', '文件（CSV、xlsx 或 zip）')}>
          <FileInput input={input} disabled={isFetched} />
        </Field>
        {!isOfPlatform && (
          <label class="tick">
            <input
              type="checkbox"
              checked={wantsFetch}
              onChange={(event) => setWantsFetch(event.currentTarget.checked)}
            />
            {t('Fetch from the supplier', '从供应商拉取')}
          </label>
        )}
        {!isOfPlatform && (
          <label class="tick">
            <input type="checkbox" name="apply" value="true" />
            {t('Settle open orders by it', '按账单处理未决订单')}
          </label>
        )}
        <RunButtons title={t('Reconcile', '对账')} isBusy={isBusy} />
      </Form>
      {isBusy && <progress />}
      <Problem text={error} />
      {report && <ReconciliationResult report={report} />}
      {doubt && (
        <Confirmation
          title={t('Is this the right file?', '确定是这个文件吗？')}
          explanation={doubt.text}
          note="none"
          act={() => upload({ ...doubt.query, confirm: 'true' })}
          onClose={() => setDoubt(undefined)}
        />
      )}
    </Card>
  );
}

function PartyChoice({ onChange }: { onChange: (side?: string) => void }): JSX.Element {
  const label = t('Supplier or platform', '供应商或平台');
  const { suppliers, platforms } = session();
  return (
    <Field label={label}>
      <select
        name="party"
        required
        aria-label={label}
        onChange={(event) => onChange(event.currentTarget.value.split(':')[0])}
      >
        <option value="" />
        {Object.entries({ supplier: suppliers, platform: platforms }).map(([side, names]) => (
          <optgroup key={side} label={word(side)}>
            {names.map((name) => (
              <option key={name} value={`${side}:${name}`}>
                {name}
              </option>
            ))}
          </optgroup>
        ))}
      </select>
    </Field>
  );
}
