import type { JSX } from 'preact';
import type { HistoryView } from '../../domain/views/fields.js';
import { phrase, t } from '../core/language.js';

export function Transcript({ entries = [] }: { entries: HistoryView['transcript'] }): JSX.Element | null {
  if (entries.length === 0) return null;
  const lines = entries.flatMap(({ request, signedText, signature, answer }) => [
    [t('Sent', '请求'), request],
    [t('Signed text', '待签名字符串'), signedText],
    [t('Signature', '签名'), signature],
    [t('Answer', '应答'), phrase(answer)],
  ]);
  return (
    <details>
      <summary>{t('Request and answer', '请求与应答')}</summary>
      {lines.map(
        ([title, text]) =>
          text && (
            <>
              <small>{title}</small>
              <pre>{text}</pre>
            </>
          ),
      )}
    </details>
  );
}
