import type { JSX } from 'preact';
import type { Refusal } from '../core/actions.js';
import type { Progress } from '../core/bulk-run.js';
import { sentence, t } from '../core/language.js';

const MAX_REFUSALS_SHOWN = 200;

export function ActionReport({ phase, total, done, refusals, unanswered }: Progress): JSX.Element {
  const answered = done + refusals.length;
  const untried = total - answered - unanswered.length;
  return (
    <>
      <progress value={answered} max={total} />
      <p role="status">
        {phase !== 'ended' && t('So far: ', '进行中，')}
        {t(
          `${done} done, ${refusals.length} refused, of ${total}.`,
          `共 ${total} 条：完成 ${done} 条，拒绝 ${refusals.length} 条。`,
        )}
        {phase === 'ended' &&
          unanswered.length > 0 &&
          t(` ${unanswered.length} unknown.`, `${unanswered.length} 条结果不明。`)}
        {phase !== 'running' &&
          untried > 0 &&
          t(` Stopped, with ${untried} untouched.`, `已停止，${untried} 条未处理。`)}
      </p>
      {phase !== 'running' && unanswered.length > 0 && (
        <p class="banner warn">
          {phase === 'stopping'
            ? t(
                `Waiting for the answer about these ${unanswered.length}, which may have been done:`,
                `正在等待以下 ${unanswered.length} 条的结果，它们可能已经处理：`,
              )
            : t(
                `These ${unanswered.length} may have been done. Look at each before you try again:`,
                `以下 ${unanswered.length} 条可能已经处理，重试前请逐条核实：`,
              )}
          <span class="names">{unanswered.join(', ')}</span>
        </p>
      )}
      <Refusals refusals={refusals} />
    </>
  );
}

export function Refusals({ refusals }: { refusals: Refusal[] }): JSX.Element {
  const more = refusals.length - MAX_REFUSALS_SHOWN;
  return (
    <ul class="refusals">
      {refusals.slice(0, MAX_REFUSALS_SHOWN).map(({ name, refusal }) => (
        <li>
          <b>{name}</b> {sentence(refusal)}
        </li>
      ))}
      {more > 0 && <li>{t(`and ${more} more`, `另有 ${more} 条`)}</li>}
    </ul>
  );
}
