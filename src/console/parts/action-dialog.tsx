import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Preview } from '../../domain/views/fields.js';
import type { Reason } from '../../lib/reasons/reason.js';
import type { Action } from '../core/actions.js';
import { get, type Query } from '../core/api.js';
import { useBulkRun } from '../core/bulk-run.js';
import { formatCount } from '../core/format.js';
import { t } from '../core/language.js';
import { ActionReport, Refusals } from './action-report.js';
import { AcceptPriceBox, namesNeedingBox, ReversalNotRefundedBox } from './confirmation-boxes.js';
import { Dialog } from './dialog.js';
import { Problem } from './display.js';
import { ConfirmButtons, Form, NoteField } from './form.js';
import { ResolutionChoice } from './resolution-choice.js';

export interface SeenRow {
  id: string;
  version: number;
  name: string;
  /** By an action's name, or by `resolve RESOLUTION`, why it is sure to be refused. */
  objections?: Record<string, Reason | null>;
}

/** The rows that were ticked, as they were seen, or else all that match the filter. */
export interface Target {
  rows?: SeenRow[];
  filter: Query;
  /** Which they are, in words. */
  description: string;
  /** By default, all. */
  resolutions?: string[];
  deliversCards?: boolean;
}

/** Counts first, then acts on exactly those that were counted, a few at a time. */
export function ActionDialog(props: {
  action: Action;
  target: Target;
  onClose: (hasActed: boolean) => void;
}): JSX.Element {
  const { action, target, onClose } = props;
  const [as, setAs] = useState<string>();
  // After going back from a run, the names of those that are left to do.
  const [left, setLeft] = useState<string[]>();
  const { selection: whole, error: previewError } = useSelection(action, target, as);
  const selection = useMemo(() => (whole && left ? narrowed(whole, left) : whole), [whole, left]);
  const { progress, error, start, stop, reset } = useBulkRun(action);

  const isRunning = progress?.phase === 'running';
  const close = (): void => onClose(progress !== undefined || left !== undefined);
  const needingBox = namesNeedingBox(action, progress);
  const goBack = (): void => {
    setLeft(needingBox);
    reset();
  };
  const ticked = target.rows && selection?.versions;
  const leftOut = (target.rows ?? []).flatMap(({ name, objections }) => {
    const refusal = objections?.[keyOf(action.name, as)];
    return refusal ? { name, refusal } : [];
  });
  return (
    <Dialog
      title={action.title}
      onClose={close}
      isBusy={progress && progress.phase !== 'ended'}
      onEscapeWhileBusy={stop}
    >
      {progress && (
        <>
          <ActionReport {...progress} />
          <Problem text={error} />
          <div class="buttons">
            {needingBox.length > 0 && <button onClick={goBack}>{t('Back to the form', '返回修改')}</button>}
            {isRunning ? (
              <button onClick={stop}>{t('Stop', '停止')}</button>
            ) : (
              <button class="primary" disabled={progress.phase === 'stopping'} onClick={close}>
                {t('Close', '关闭')}
              </button>
            )}
          </div>
        </>
      )}
      {/* Hidden rather than removed, so that it keeps what was typed and ticked. */}
      {(progress?.phase !== 'ended' || needingBox.length > 0) && (
        <div hidden={progress !== undefined}>
          <Form
            onSubmit={(values) => selection && start(selection, { ...values, state: target.filter.state })}
          >
            <p>
              <b class="names">{left?.join(', ') ?? target.description}</b>
            </p>
            <p>{action.explanation}</p>
            {action.name === 'resolve' && (
              <ResolutionChoice target={target} versions={ticked} as={as} onChoose={setAs} />
            )}
            {action.name === 'repush' && ticked && <AcceptPriceBox versions={ticked} />}
            {(action.name === 'charge-again' || action.name === 'unreverse') && ticked && (
              <ReversalNotRefundedBox action={action.name} versions={ticked} />
            )}
            <NoteField isRequired={action.subject === 'orders'} />
            <Problem text={previewError ?? error} />
            {selection && <Count selection={selection} scope={action.scope} />}
            {selection?.held && <Held numbers={selection.held} />}
            {leftOut.length > 0 && t('Left out:', '不处理：')}
            <Refusals refusals={leftOut} />
            <ConfirmButtons isOff={countOf(selection) === 0} onBack={close} />
          </Form>
        </div>
      )}
    </Dialog>
  );
}

function keyOf(action: string, as: string | undefined): string {
  return as ? `${action} ${as}` : action;
}

function narrowed(selection: Preview, names: string[]): Preview {
  const wanted = new Set<string | undefined>(names);
  const versions = Object.entries(selection.versions).filter(([id]) => wanted.has(selection.names[id]));
  return { ...selection, versions: Object.fromEntries(versions) };
}

function countOf(selection: Preview | undefined): number {
  return Object.keys(selection?.versions ?? {}).length;
}

function Count({ selection, scope }: { selection: Preview; scope: string | undefined }): JSX.Element {
  const count = countOf(selection);
  return (
    <p class={`banner ${count === 0 ? 'warn' : 'busy'}`} role="status">
      {t(`${formatCount(count)} selected.`, `将处理 ${formatCount(count)} 条。`)} {count === 0 && scope}
      {selection.more &&
        t(
          'More match; these are the newest. Set "Until" to reach the rest.',
          '还有更多，这里只含最新的部分；请设置结束时间处理其余的。',
        )}
    </p>
  );
}

function Held({ numbers }: { numbers: string[] }): JSX.Element {
  const count = formatCount(numbers.length);
  return (
    <p class="banner warn">
      {t(`${count} left out, which an operator parked:`, `另有 ${count} 条已被人工挂起，不处理：`)}
      <span class="names">{numbers.join(', ')}</span>
    </p>
  );
}

function useSelection(
  { subject, name }: Action,
  { rows, filter }: Target,
  as: string | undefined,
): { selection?: Preview; error?: string } {
  const [state, setState] = useState<{ as?: string; selection?: Preview; error?: string }>({});
  const ticked = useMemo(
    () => rows && previewOf(rows.filter((row) => !row.objections?.[keyOf(name, as)])),
    [rows, as],
  );
  useEffect(() => {
    if (rows || (name === 'resolve' && !as)) return undefined;
    let isWanted = true;
    get<Preview>(`${subject}/selection`, { ...filter, action: name, as }).then(
      (selection) => isWanted && setState({ as, selection }),
      (error: unknown) => isWanted && setState({ as, error: (error as Error).message }),
    );
    return () => void (isWanted = false);
  }, [as]);
  if (ticked) return { selection: ticked };
  return state.as === as ? state : {};
}

function previewOf(rows: SeenRow[]): Preview {
  return {
    versions: Object.fromEntries(rows.map(({ id, version }) => [id, version])),
    names: Object.fromEntries(rows.map(({ id, name }) => [id, name])),
    more: false,
  };
}
