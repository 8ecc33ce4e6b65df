import type { JSX } from 'preact';
import { download, type Query } from '../core/api.js';
import { LANGUAGE, t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';

export function ExportButtons({ name, query }: { name: string; query: Query }): JSX.Element {
  const { isBusy, error, attempt } = useAttempt();
  return (
    <div class="buttons">
      {error && (
        <span class="badge bad" role="alert">
          {error}
        </span>
      )}
      {['xlsx', 'csv'].map((format) => (
        <button
          key={format}
          disabled={isBusy}
          onClick={() => attempt(() => download(`${name}/export`, { ...query, format, language: LANGUAGE }))}
        >
          {t(`Export ${format}`, `导出 ${format}`)}
        </button>
      ))}
    </div>
  );
}
