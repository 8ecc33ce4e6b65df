import type { JSX, RefObject } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../core/language.js';

interface Props {
  input: RefObject<HTMLInputElement | null>;
  disabled?: boolean;
}

/** A browser words its own button in its own language, so that lies unseen over ours. */
export function FileInput({ input, disabled }: Props): JSX.Element {
  const [name, setName] = useState<string>();
  return (
    <div class="file">
      <input
        type="file"
        required
        title=""
        ref={input}
        disabled={disabled}
        onChange={(event) => setName(event.currentTarget.files?.[0]?.name)}
      />
      <span aria-hidden="true">{name ?? t('Choose…', '点击选择…')}</span>
    </div>
  );
}
