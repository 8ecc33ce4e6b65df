import { applyEdits, modify } from 'jsonc-parser';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { JobRun } from '../../domain/views/status.js';
import { mayAct, post, session, type Query } from '../core/api.js';
import { formatSpan, formatTime } from '../core/format.js';
import { t, word } from '../core/language.js';
import { useAttempt, useLoaded } from '../core/loading.js';
import { Badge, Card, Problem, Table, WhenLoaded } from '../parts/display.js';
import { Field, Form, RunButtons } from '../parts/form.js';

export function JobsPage(): JSX.Element {
  const [showsXxlJob, setShowsXxlJob] = useState(false);
  const runs = useLoaded<JobRun[]>('job-runs', { limit: '50', xxlJob: String(showsXxlJob) }, 1500);
  return (
    <>
      <h1>{t('Jobs', '任务')}</h1>
      {mayAct() && <RunForm onEnd={runs.reload} />}
      <Card
        title={t('Past runs', '运行记录')}
        aside={
          <label>
            <input type="checkbox" onChange={(event) => setShowsXxlJob(event.currentTarget.checked)} />
            {t('Those of XXL-JOB too', '含 XXL-JOB 触发')}
          </label>
        }
      >
        <WhenLoaded loaded={runs}>
          {(rows) => (
            <Table
              rows={rows}
              empty={t(
                'Nobody has run a job yet. Scheduled beats are not listed.',
                '还没有手动运行过任务。定时触发不在此列出。',
              )}
              columns={[
                [t('Job', '任务'), ({ job }) => <b>{job}</b>],
                [t('Started', '开始时间'), ({ startedAt }) => formatTime(startedAt)],
                [t('By', '操作者'), ({ actor }) => actor],
                [
                  t('Parameters', '参数'),
                  ({ parametersJson }) => <code>{parametersJson.slice(0, 300)}</code>,
                  'wide',
                ],
                [t('Result', '结果'), (run) => <Result {...run} />, 'wide'],
                [
                  t('Took', '耗时'),
                  ({ startedAt, updatedAt }) => formatSpan(updatedAt - startedAt),
                  'number',
                ],
              ]}
            />
          )}
        </WhenLoaded>
      </Card>
    </>
  );
}

function RunForm({ onEnd }: { onEnd: () => void }): JSX.Element {
  const { jobs } = session();
  const [name, setName] = useState(jobs[0]?.name ?? '');
  const [report, setReport] = useState<string>();
  const { isBusy, error, attempt } = useAttempt();

  const run = async ({ parameters = '', submitter }: Query): Promise<void> => {
    setReport(undefined);
    const written = parameters || '{}';
    const isDry = isDryRun(written) || submitter !== 'real';
    const answer = await post<object>(
      `jobs/${name}/run`,
      isDry ? applyEdits(written, modify(written, ['dryRun'], true, {})) : written,
    ).finally(onEnd);
    setReport(
      (isDry ? t('Dry run, nothing changed. ', '试运行，未做任何更改。') : '') + describeReport(answer),
    );
  };
  return (
    <Card title={t('Run a job', '运行任务')}>
      <Form class="job" onSubmit={(values) => attempt(() => run(values))}>
        <Field label={t('Job', '任务')}>
          <select
            aria-label={t('Job', '任务')}
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          >
            {jobs.map((job) => (
              <option key={job.name}>{job.name}</option>
            ))}
          </select>
        </Field>
        <Field label={t('Parameters, as JSON', '参数（JSON）')}>
          <textarea name="parameters" rows={3} placeholder="{}" spellcheck={false} />
        </Field>
        <p class="quiet">
          {t('It takes: ', '可用参数：')}
          {jobs.find((job) => job.name === name)?.parameters.join(', ')}
        </p>
        <div class="buttons">
          <RunButtons title={t('Run', '运行')} isBusy={isBusy} />
        </div>
      </Form>
      <Problem text={error} />
      {report && (
        <p class="banner good" role="status">
          {report}
        </p>
      )}
    </Card>
  );
}

/** Parsed only to be checked. What is sent is the text, in which long numbers are whole. */
function isDryRun(json: string): boolean {
  return (JSON.parse(json) as { dryRun?: unknown } | null)?.dryRun === true;
}

function Result({ state, report, error, done, total }: JobRun): JSX.Element {
  return (
    <>
      <Badge name={state} /> {state === 'running' && total > 0 && <progress value={done} max={total} />}
      <small>{error ?? (report && describeReport(report).slice(0, 300))}</small>
    </>
  );
}

function describeReport(report: object): string {
  return Object.entries(report)
    .map(([name, value]) => `${word(name)} ${JSON.stringify(value)}`)
    .join(' · ');
}
