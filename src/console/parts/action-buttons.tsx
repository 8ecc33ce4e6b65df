import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Action } from '../core/actions.js';
import { mayAct } from '../core/api.js';
import { ActionDialog, type Target } from './action-dialog.js';

interface Props {
  actions: Action[];
  /** Without one, the buttons are off. */
  target: Target | undefined;
  onDone: () => void;
}

export function ActionButtons({ actions, target, onDone }: Props): JSX.Element | null {
  // The target is kept with the action, so that a reload behind the dialog cannot change what it acts on.
  const [open, setOpen] = useState<{ action: Action; target: Target }>();
  if (!mayAct()) return null;
  const close = (hasActed: boolean): void => {
    setOpen(undefined);
    if (hasActed) onDone();
  };
  return (
    <div class="buttons">
      {actions.map((action) => (
        <button
          key={action.name}
          disabled={!target || target.rows?.every((row) => row.objections?.[action.name])}
          onClick={() => target && setOpen({ action, target })}
        >
          {action.title}
        </button>
      ))}
      {open && <ActionDialog {...open} onClose={close} />}
    </div>
  );
}
