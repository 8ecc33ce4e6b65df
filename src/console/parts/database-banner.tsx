import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview } from '../../domain/views/status.js';
import { mayAct } from '../core/api.js';
import { describeTrouble, isRecoverable } from '../core/database-trouble.js';
import { t } from '../core/language.js';
import { RecoveryDialog } from './recovery-dialog.js';

interface Props {
  overview: Overview | undefined;
  onRecovered: () => void;
}

export function DatabaseBanner({ overview, onRecovered }: Props): JSX.Element {
  const [isRecovering, setRecovering] = useState(false);
  const trouble = overview?.databaseTrouble;
  const words = trouble && describeTrouble(trouble);
  // The dialog stands outside the banner, since its report must outlast the trouble.
  return (
    <div class="database-trouble">
      {words && (
        <div class={`banner ${trouble.kind === 'unvouched' ? 'warn' : 'bad'}`} role="alert">
          <p>
            <b>{words.headline}</b>
            {words.advice}
          </p>
          {isRecoverable(trouble) &&
            (mayAct() ? (
              <button onClick={() => setRecovering(true)}>{t('Recover…', '执行恢复…')}</button>
            ) : (
              <span>{t('Tell an operator with full access.', '请联系有完整权限的操作员。')}</span>
            ))}
        </div>
      )}
      {isRecovering && (
        <RecoveryDialog
          isPaused={Boolean(overview?.pauseOfAll)}
          onRecovered={onRecovered}
          onClose={() => setRecovering(false)}
        />
      )}
    </div>
  );
}
