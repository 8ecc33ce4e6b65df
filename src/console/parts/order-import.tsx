import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ImportReport } from '../../domain/views/orders.js';
import { session } from '../core/api.js';
import { t, word } from '../core/language.js';
import { Dialog } from './dialog.js';
import { FileForm } from './file-form.js';
import { Field } from './form.js';

export function OrderImportDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  return (
    <Dialog title={t('Import orders', '导入订单')} onClose={onClose} isBusy={isBusy}>
      <p>
        {t(
          "For the previous system's orders, and those that a restore lost. Unfinished ones are worked on, so try a dry run first.",
          '用于导入旧系统的订单，或恢复数据库后丢失的订单。未完成的订单会继续处理，请先试运行。',
        )}
      </p>
      <FileForm
        path="orders/import"
        label={t('File, CSV or xlsx', '文件（CSV 或 xlsx）')}
        button={t('Import', '导入')}
        onBusy={setBusy}
        describe={describeImport}
        needsAttention={({ parked, conflictCount }) => parked + conflictCount > 0}
      >
        <Field label={word('platform')}>
          <select name="platform" aria-label={word('platform')}>
            <option value="">{t('As the file says', '以文件为准')}</option>
            {session().platforms.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      </FileForm>
      <div class="buttons">
        <button disabled={isBusy} onClick={onClose}>
          {t('Close', '关闭')}
        </button>
      </div>
    </Dialog>
  );
}

function describeImport({
  imported,
  parked,
  alreadyThere,
  conflictCount,
  conflicts,
}: ImportReport): JSX.Element {
  return (
    <>
      {t(
        `Imported ${imported}, of them ${parked} parked. Already there: ${alreadyThere}, of them ${conflictCount} with another result.`,
        `导入 ${imported} 条，其中 ${parked} 条已挂起；已存在 ${alreadyThere} 条，其中 ${conflictCount} 条结果不一致。`,
      )}
      <span class="names">
        {conflicts.map(({ platform, outOrderId, here, inFile }) => (
          <small>
            {platform} {outOrderId}
            {t(
              `: ${word(here)} here, ${word(inFile)} in the file`,
              `：系统中为“${word(here)}”，文件中为“${word(inFile)}”`,
            )}
          </small>
        ))}
      </span>
    </>
  );
}
