import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Preview } from '../../domain/views/fields.js';
import { RESOLUTIONS, type Action, type Refusal, type Versions } from '../core/actions.js';
import { get, type Query } from '../core/api.js';
import { formatCount } from '../core/format.js';
import { sentence, t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { AcceptPriceBox, NotRefundedBox, ReversalNotRefundedBox } from './confirmation-boxes.js';
import { Dialog } from './dialog.js';
import { Problem } from './display.js';
import { ConfirmButtons, Form, NoteField } from './form.js';

const IDS_PER_REQUEST = 25;
const MAX_REFUSALS_SHOWN = 200;

/** The rows that were ticked, as they were seen, or else all that match the filter. */
export interface Target {
  versions?: Versions;
  filter: Query;
  /** Which they are, in words. */
  description: string;
  /** By default, all. */
  resolutions?: string[];
}

interface Progress {
  tried: number;
  done: number;
  refusals: Refusal[];
}

/** Counts first, then acts on exactly those that were counted, a few at a time. */
export function ActionDialog(props: {
  action: Action;
  target: Target;
  onClose: (hasActed: boolean) => void;
}): JSX.Element {
  const { action, target, onClose } = props;
  const [as, setAs] = useState<string>();
  const [progress, setProgress] = useState<Progress>();
  const { selection, error: previewError } = useSelection(action, target, as);
  const { isBusy, error, attempt } = useAttempt();
  const isOpen = useRef(true);
  useEffect(() => () => void (isOpen.current = false), []);

  const seen = Object.entries(selection?.versions ?? {});
  const run = async (values: Query): Promise<void> => {
    let sum: Progress = { tried: 0, done: 0, refusals: [] };
    setProgress(sum);
    while (sum.tried < seen.length && isOpen.current) {
      const batch = seen.slice(sum.tried, sum.tried + IDS_PER_REQUEST);
      const { done, refusals } = await action.apply(Object.fromEntries(batch), {
        ...values,
        state: target.filter.state,
      });
      sum = {
        tried: sum.tried + batch.length,
        done: sum.done + done,
        refusals: [...sum.refusals, ...refusals],
      };
      setProgress(sum);
    }
  };

  const close = (): void => onClose(progress !== undefined);
  const count = formatCount(seen.length);
  return (
    <Dialog title={action.title} onClose={close}>
      {progress ? (
        <>
          <Report progress={progress} total={seen.length} />
          <Problem text={error} />
          <div class="buttons">
            <button class={isBusy ? undefined : 'primary'} onClick={close}>
              {isBusy ? t('Stop', '停止') : t('Close', '关闭')}
            </button>
          </div>
        </>
      ) : (
        <Form onSubmit={(values) => attempt(() => run(values))}>
          <p>
            <b>{target.description}</b>
          </p>
          <p>{action.explanation}</p>
          {action.name === 'resolve' && <ResolutionChoice target={target} as={as} onChoose={setAs} />}
          {action.name === 'repush' && target.versions && <AcceptPriceBox versions={target.versions} />}
          {(action.name === 'charge-again' || action.name === 'unreverse') && target.versions && (
            <ReversalNotRefundedBox action={action.name} versions={target.versions} />
          )}
          <NoteField isRequired={action.subject === 'orders'} />
          <Problem text={previewError} />
          {selection && (
            <p class="banner busy" role="status">
              {t(`${count} selected.`, `将处理 ${count} 条。`)}{' '}
              {selection.more &&
                t(
                  'More match; these are the newest. Set "Until" to reach the rest.',
                  '还有更多，这里只含最新的部分；请设置结束时间处理其余的。',
                )}
            </p>
          )}
          <ConfirmButtons isOff={seen.length === 0} onBack={close} />
        </Form>
      )}
    </Dialog>
  );
}

function useSelection(
  { subject, name }: Action,
  { versions, filter }: Target,
  as: string | undefined,
): { selection?: Preview; error?: string } {
  const [state, setState] = useState<{ as?: string; selection?: Preview; error?: string }>({});
  useEffect(() => {
    if (versions || (name === 'resolve' && !as)) return undefined;
    let isWanted = true;
    get<Preview>(`${subject}/selection`, { ...filter, action: name, as }).then(
      (selection) => isWanted && setState({ as, selection }),
      (error: unknown) => isWanted && setState({ as, error: (error as Error).message }),
    );
    return () => void (isWanted = false);
  }, [as]);
  if (versions) return { selection: { versions, more: false } };
  return state.as === as ? state : {};
}

function ResolutionChoice(props: {
  target: Target;
  as: string | undefined;
  onChoose: (as: string) => void;
}): JSX.Element {
  const { resolutions: offered, versions } = props.target;
  const { as, onChoose } = props;
  return (
    <fieldset>
      {RESOLUTIONS.filter(([value]) => offered?.includes(value) ?? true).map(([value, title, effect]) => (
        <label key={value}>
          <input type="radio" name="as" value={value} required onChange={() => onChoose(value)} />
          <b>{title}</b> <span class="quiet">{effect}</span>
        </label>
      ))}
      {as === 'charged' && (
        <label>
          <input type="checkbox" name="chargedElsewhere" />
          {t(
            'Include orders that no supplier took: they were topped up by other means',
            '包括没有供应商受理的订单：已通过其他方式充值',
          )}
        </label>
      )}
      {(as === 'charged' || as === 'not-charged') && <NotRefundedBox versions={versions} />}
      {as && as !== 'notified' && (
        <label>
          <input type="checkbox" name="force" />
          {t(
            'Overrule an imported result, or a "pending" or "charged" that the supplier said earlier',
            '强制处理：忽略导入的结果，或供应商此前的“处理中”或“已充值”',
          )}
        </label>
      )}
    </fieldset>
  );
}

function Report(props: { progress: Progress; total: number }): JSX.Element {
  const { tried, done, refusals } = props.progress;
  const { total } = props;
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
