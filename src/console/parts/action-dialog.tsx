import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { RESOLUTIONS, type Action, type Refusal } from '../actions.js';
import { get, type Query } from '../api.js';
import { formatCount } from '../format.js';
import { t } from '../language.js';
import { useAttempt } from '../loading.js';
import { sentence } from '../words.js';
import { Dialog } from './dialog.js';
import { Problem } from './display.js';
import { Form, NoteField } from './form.js';

const IDS_PER_REQUEST = 25;
const MAX_REFUSALS_SHOWN = 200;

/** The rows that were ticked, or else all that match the filter. */
export interface Target {
  ids?: string[];
  filter: Query;
}

interface Selection {
  ids: string[];
  more: boolean;
}

interface Progress {
  tried: number;
  done: number;
  refusals: Refusal[];
}

/** Counts first, then acts on exactly those that were counted, a few at a time. */
export function ActionDialog({
  action,
  target,
  onClose,
}: {
  action: Action;
  target: Target;
  onClose: () => void;
}): JSX.Element {
  const [as, setAs] = useState<string>();
  const [progress, setProgress] = useState<Progress>();
  const { selection, error: previewError } = useSelection(action, target, as);
  const { isBusy, error, attempt } = useAttempt();
  const isOpen = useRef(true);
  useEffect(() => () => void (isOpen.current = false), []);

  const run = async (ids: string[], values: Query): Promise<void> => {
    let sum: Progress = { tried: 0, done: 0, refusals: [] };
    setProgress(sum);
    while (sum.tried < ids.length && isOpen.current) {
      const batch = ids.slice(sum.tried, sum.tried + IDS_PER_REQUEST);
      const { done, refusals } = await action.apply(batch, { ...values, state: target.filter.state });
      sum = {
        tried: sum.tried + batch.length,
        done: sum.done + done,
        refusals: [...sum.refusals, ...refusals],
      };
      setProgress(sum);
    }
  };

  const count = formatCount(selection?.ids.length ?? 0);
  return (
    <Dialog title={action.title} onClose={onClose}>
      {progress ? (
        <>
          <Report progress={progress} total={selection?.ids.length ?? 0} />
          <Problem text={error} />
          <div class="buttons">
            <button class={isBusy ? undefined : 'primary'} onClick={onClose}>
              {isBusy ? t('Stop', '停止') : t('Close', '关闭')}
            </button>
          </div>
        </>
      ) : (
        <Form onSubmit={(values) => attempt(() => run(selection?.ids ?? [], values))}>
          <p>{action.explanation}</p>
          {action.name === 'resolve' && <ResolutionChoice as={as} onChoose={setAs} />}
          <NoteField isRequired={action.subject === 'orders'} />
          <Problem text={previewError} />
          {selection && (
            <p class="banner busy" role="status">
              {t(`${count} selected.`, `将处理 ${count} 条。`)}{' '}
              {selection.more && t('More match; do it again for the rest.', '还有更多，完成后请再执行一次。')}
            </p>
          )}
          <div class="buttons">
            <button type="button" onClick={onClose}>
              {t('Back', '返回')}
            </button>
            <button class="primary" disabled={!selection?.ids.length}>
              {t('Confirm', '确认')}
            </button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}

function useSelection(
  { subject, name }: Action,
  { ids, filter }: Target,
  as: string | undefined,
): { selection?: Selection; error?: string } {
  const [state, setState] = useState<{ as?: string; selection?: Selection; error?: string }>({});
  useEffect(() => {
    if (ids || (name === 'resolve' && !as)) return undefined;
    let isWanted = true;
    get<Selection>(`${subject}/selection`, { ...filter, action: name, as }).then(
      (selection) => isWanted && setState({ as, selection }),
      (error: unknown) => isWanted && setState({ as, error: (error as Error).message }),
    );
    return () => void (isWanted = false);
  }, [as]);
  if (ids) return { selection: { ids, more: false } };
  return state.as === as ? state : {};
}

function ResolutionChoice({
  as,
  onChoose,
}: {
  as: string | undefined;
  onChoose: (as: string) => void;
}): JSX.Element {
  return (
    <fieldset>
      {RESOLUTIONS.map(([value, title, effect]) => (
        <label key={value}>
          <input type="radio" name="as" value={value} required onChange={() => onChoose(value)} />
          <b>{title}</b> <span class="quiet">{effect}</span>
        </label>
      ))}
      {(as === 'not-charged' || as === 'failed') && (
        <label>
          <input type="checkbox" name="force" />
          {t(
            'Overrule a "pending" or "charged" that the supplier said earlier',
            '强制处理：忽略供应商此前的“处理中”或“已充值”',
          )}
        </label>
      )}
    </fieldset>
  );
}

function Report({
  progress: { tried, done, refusals },
  total,
}: {
  progress: Progress;
  total: number;
}): JSX.Element {
  return (
    <>
      <progress value={tried} max={total} />
      <p role="status">
        {t(
          `${done} done, ${refusals.length} refused, of ${total}.`,
          `共 ${total} 条：完成 ${done} 条，拒绝 ${refusals.length} 条。`,
        )}
      </p>
      <ul class="refusals">
        {refusals.slice(0, MAX_REFUSALS_SHOWN).map(({ name, refusal }) => (
          <li>
            <b>{name}</b> {sentence(refusal)}
          </li>
        ))}
      </ul>
    </>
  );
}
