import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Query } from '../core/api.js';
import { useAttempt } from '../core/loading.js';
import { Problem } from './display.js';
import { ConfirmButtons, Form, NoteField } from './form.js';

export function Dialog(props: {
  title: string;
  onClose: () => void;
  /** It then stays open, so that the outcome is seen. */
  isBusy?: boolean;
  onEscapeWhileBusy?: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const { title, onClose, isBusy, onEscapeWhileBusy, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // A browser lets a page refuse only the first Escape, so the dialog is opened again instead.
  const reopen = (): void => {
    dialog.current?.showModal();
    onEscapeWhileBusy?.();
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={isBusy ? reopen : onClose}>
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
  /** Further fields. */
  children?: ComponentChildren;
}

/** For something that one request does. */
export function Confirmation({
  title,
  explanation,
  note,
  act,
  onClose,
  children,
}: ConfirmationProps): JSX.Element {
  const { isBusy, error, attempt } = useAttempt();
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={(values) => attempt(() => act(values).then(onClose))}>
        <p>{explanation}</p>
        {children}
        {note !== 'none' && <NoteField isRequired={note === 'required'} />}
        <Problem text={error} />
        <ConfirmButtons isOff={isBusy} onBack={onClose} />
      </Form>
    </Dialog>
  );
}
