import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Query } from '../api.js';
import { t } from '../language.js';
import { useAttempt } from '../loading.js';
import { Problem } from './display.js';
import { Form, NoteField } from './form.js';

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface ConfirmationProps {
  title: string;
  explanation: string;
  note: 'required' | 'optional' | 'none';
  act: (values: Query) => Promise<unknown>;
  onClose: () => void;
}

/** For something that one request does. */
export function Confirmation({ title, explanation, note, act, onClose }: ConfirmationProps): JSX.Element {
  const { isBusy, error, attempt } = useAttempt();
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={(values) => attempt(() => act(values).then(onClose))}>
        <p>{explanation}</p>
        {note !== 'none' && <NoteField isRequired={note === 'required'} />}
        <Problem text={error} />
        <div class="buttons">
          <button type="button" onClick={onClose}>
            {t('Back', '返回')}
          </button>
          <button class="primary" disabled={isBusy}>
            {t('Confirm', '确认')}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
