import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { post, queryString, type Query } from '../core/api.js';
import { t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Problem } from './display.js';
import { FileInput } from './file-input.js';
import { Field, Form, RunButtons } from './form.js';

interface Props<Report> {
  path: string;
  /** By default, that of a file of cards. */
  label?: string;
  button: string;
  describe: (report: Report) => ComponentChildren;
  needsAttention?: (report: Report) => boolean;
  onDone?: () => void;
  /** Their values are sent as the query. */
  children: ComponentChildren;
}

export function FileForm<Report extends { dryRun: boolean }>(props: Props<Report>): JSX.Element {
  const { path, label, button, describe, needsAttention, onDone, children } = props;
  const file = useRef<HTMLInputElement>(null);
  const [report, setReport] = useState<Report>();
  const { isBusy, error, attempt } = useAttempt();
  const upload = async ({ submitter, ...query }: Query): Promise<void> => {
    setReport(undefined);
    const address = path + queryString({ ...query, dryRun: String(submitter !== 'real') });
    setReport(await post<Report>(address, file.current?.files?.[0] ?? ''));
    onDone?.();
  };
  return (
    <>
      <Form class="filters" onSubmit={(values) => attempt(() => upload(values))}>
        <Field label={label ?? t('File with number, secret and expiresAt', '文件（卡号、卡密、有效期）')}>
          <FileInput input={file} />
        </Field>
        {children}
        <RunButtons title={button} isBusy={isBusy} />
      </Form>
      <Problem text={error} />
      {report && (
        <p
          class={`banner ${needsAttention?.(report) ? 'warn' : report.dryRun ? 'busy' : 'good'}`}
          role="status"
        >
          {report.dryRun && t('Dry run, nothing changed. ', '试运行，未做任何更改。')}
          {describe(report)}
        </p>
      )}
    </>
  );
}
