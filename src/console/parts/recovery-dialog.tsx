import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecoveryReport } from '../../domain/views/orders.js';
import type { Overview } from '../../domain/views/status.js';
import { get, post, session, type Query } from '../core/api.js';
import { isRecoverable } from '../core/database-trouble.js';
import { formatCount, formatTime } from '../core/format.js';
import { t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Dialog } from './dialog.js';
import { Problem } from './display.js';
import { ConfirmButtons, Form, NoteField } from './form.js';

interface Props {
  isPaused: boolean;
  onRecovered: () => void;
  onClose: () => void;
}

/** `db recover`, which cannot be confirmed until its dry run is shown. */
export function RecoveryDialog({ isPaused, onRecovered, onClose }: Props): JSX.Element {
  const [report, setReport] = useState<RecoveryReport>();
  const { isBusy, error, attempt } = useAttempt();
  useEffect(() => {
    attempt(() => post<RecoveryReport>('db/recover', { dryRun: true }).then(setReport));
  }, []);

  const recover = async ({ note }: Query): Promise<void> => {
    // After a colleague's recovery, a second one would put the new orders in doubt too.
    if (!isRecoverable((await get<Overview>('status')).databaseTrouble))
      throw new Error(t('The database no longer waits to be recovered.', '数据库已不在等待恢复的状态。'));
    setReport(await post<RecoveryReport>('db/recover', { note }));
    onRecovered();
  };

  return (
    <Dialog title={t('Recover the database', '恢复数据库')} onClose={onClose}>
      {report?.dryRun === false ? (
        <>
          <Findings {...report} />
          {isPaused && (
            <p>
              {t(
                'Everything is still paused. Resume it in the overview.',
                '目前仍处于全部暂停状态，请在概览页解除。',
              )}
            </p>
          )}
          <div class="buttons">
            <button class="primary" onClick={onClose}>
              {t('Close', '关闭')}
            </button>
          </div>
        </>
      ) : (
        <Form onSubmit={(values) => attempt(() => recover(values))}>
          {report ? <Findings {...report} /> : isBusy && <p class="empty">{t('Loading…', '加载中…')}</p>}
          <NoteField isRequired />
          <Problem text={error} />
          <ConfirmButtons isOff={isBusy || !report} onBack={onClose} />
        </Form>
      )}
    </Dialog>
  );
}

function Findings({ dryRun, missingSince, inDoubt }: RecoveryReport): JSX.Element {
  const since = `${formatTime(missingSince)} (${session().timezone})`;
  const count = formatCount(inDoubt);
  return (
    <div role="status">
      <p class="banner warn">
        <b>{t(`Orders that arrived since ${since} may be missing. `, `${since} 之后收到的订单可能缺失。`)}</b>
        {t(
          'If a platform sends one of them again, it is charged again. Export them from each platform, and import them on the Orders page ',
          '平台若重发其中的订单，会再次充值。请从各平台导出这些订单，',
        )}
        {dryRun
          ? t('before you recover.', '在恢复之前到订单页导入。')
          : t('now, if you have not.', '如尚未导入，请立即到订单页导入。')}
      </p>
      <p>
        <b>
          {dryRun
            ? t(
                `Unfinished orders that will be in doubt: ${count}. `,
                `${count} 笔未完成的订单将被标为存疑。`,
              )
            : t(
                `Recovered, and new orders are taken. Orders in doubt: ${count}. `,
                `已恢复，可以接收新订单。${count} 笔订单已标为存疑。`,
              )}
        </b>
        {inDoubt > 0 &&
          t(
            "Nothing is sent for them, and their open requests are queried. Settle the rest by the suppliers' statements, or resolve them.",
            '存疑订单不会再发起充值，已发出的请求会自动查询；其余的请按供应商账单对账，或人工处理。',
          )}
      </p>
    </div>
  );
}
