import { applyEdits, modify } from 'jsonc-parser';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { JobRun } from '../../domain/views/status.js';
import { mayAct, post, session, type Query } from '../core/api.js';
import { formatSpan, formatTime } from '../core/format.js';
import { causeOf, readReport, type ReportInWords } from '../core/job-reports.js';
import { actorName, t } from '../core/language.js';
import { useAttempt, useLoaded } from '../core/loading.js';
import { go, link } from '../core/page-address.js';
import { Badge, Card, Problem, Table, WhenLoaded } from '../parts/display.js';
import { Field, Form, RunButtons } from '../parts/form.js';

const PAGE_SIZE = 50;

export function JobsPage({ query: { before, xxlJob } }: { query: Query }): JSX.Element {
  const runs = useLoaded<JobRun[]>(
    'job-runs',
    { limit: String(PAGE_SIZE + 1), before, xxlJob: xxlJob ?? 'false' },
    1500,
  );
  const last = runs.data?.[PAGE_SIZE] && runs.data[PAGE_SIZE - 1];
  return (
    <>
      <h1>{t('Jobs', '任务')}</h1>
      {mayAct() && <RunForm onEnd={runs.reload} />}
      <Card
        title={t('Past runs', '运行记录')}
        aside={
          <label>
            <input
              type="checkbox"
              defaultChecked={xxlJob === 'true'}
              onChange={(event) => go('jobs', event.currentTarget.checked ? { xxlJob: 'true' } : {})}
            />
            {t('Those of XXL-JOB too', '含 XXL-JOB 触发')}
          </label>
        }
      >
        <WhenLoaded loaded={runs}>
          {(rows) => (
            <Table
              rows={rows.slice(0, PAGE_SIZE)}
              isStacked
              empty={t(
                'Nobody has run a job yet. Scheduled beats are not listed.',
                '还没有手动运行过任务。定时触发不在此列出。',
              )}
              columns={[
                [t('Job', '任务'), ({ job }) => <b>{job}</b>],
                [t('Started', '开始时间'), ({ startedAt }) => formatTime(startedAt)],
                [t('By', '操作者'), ({ actor }) => actorName(actor)],
                [
                  t('Parameters', '参数'),
                  ({ parametersJson }) => <code class="long">{parametersJson}</code>,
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
        <nav class="paging">
          {before && <a href={link('jobs', { xxlJob })}>{t('Newest', '回到最新')}</a>}
          {last && <a href={link('jobs', { xxlJob, before: last.id })}>{t('Older', '更早')}</a>}
        </nav>
      </Card>
    </>
  );
}

function RunForm({ onEnd }: { onEnd: () => void }): JSX.Element {
  const { jobs } = session();
  const [name, setName] = useState(jobs[0]?.name ?? '');
  const [report, setReport] = useState<ReportInWords & { isDry: boolean }>();
  const { isBusy, error, attempt } = useAttempt();

  const run = async ({ parameters = '', submitter }: Query): Promise<void> => {
    setReport(undefined);
    const written = parameters || '{}';
    const isDry = isDryRun(written) || submitter !== 'real';
    const answer = await post<object>(
      `jobs/${name}/run`,
      isDry ? applyEdits(written, modify(written, ['dryRun'], true, {})) : written,
    ).finally(onEnd);
    setReport({ ...readReport(name, answer), isDry });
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
        <p class={`banner lines ${report.tone}`} role="status">
          {report.isDry && t('Dry run, nothing changed. ', '试运行，未做任何更改。')}
          {report.lines.join('\n')}
        </p>
      )}
    </Card>
  );
}

/** Parsed only to be checked. What is sent is the text, in which long numbers are whole. */
function isDryRun(json: string): boolean {
  try {
    return (JSON.parse(json) as { dryRun?: unknown } | null)?.dryRun === true;
  } catch {
    throw new Error(t('The parameters are not valid JSON.', '参数不是有效的 JSON。'));
  }
}

function Result({ job, state, report, done, total, ...failure }: JobRun): JSX.Element {
  return (
    <>
      <Badge name={state} /> {state === 'running' && total > 0 && <progress value={done} max={total} />}
      <small class="lines long">
        {causeOf(failure) ?? (report && readReport(job, report).lines.join('\n'))}
      </small>
    </>
  );
}
