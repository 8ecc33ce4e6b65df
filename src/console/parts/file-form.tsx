import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { isOutage, post, queryString, type Query } from '../core/api.js';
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
  onBusy?: (isBusy: boolean) => void;
  /** Their values are sent as the query. */
  children: ComponentChildren;
}

export function FileForm<Report extends { dryRun: boolean }>(props: Props<Report>): JSX.Element {
  const { path, label, button, describe, needsAttention, onDone, onBusy, children } = props;
  const file = useRef<HTMLInputElement>(null);
  const [report, setReport] = useState<Report>();
  const { isBusy, error, attempt } = useAttempt();
  const upload = async ({ submitter, ...query }: Query): Promise<void> => {
    setReport(undefined);
    const dryRun = submitter !== 'real';
    const address = path + queryString({ ...query, dryRun: String(dryRun) });
    onBusy?.(true);
    try {
      setReport(await post<Report>(address, file.current?.files?.[0] ?? ''));
    } catch (error) {
      if (dryRun || !isOutage(error)) throw error;
      const advice = t(
        'Part of the file may be stored. Give the same file again.',
        '文件可能已有一部分生效，请再次提交同一个文件。',
      );
      throw new Error(`${advice} ${(error as Error).message}`, { cause: error });
    } finally {
      onBusy?.(false);
    }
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
