import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Query } from '../api.js';
import { t } from '../language.js';

interface FormProps {
  /** `submitter` is the value of the button that was pressed. */
  onSubmit: (values: Query & { submitter?: string }) => void;
  onInput?: () => void;
  class?: string;
  children: ComponentChildren;
}

export function Form({ onSubmit, ...rest }: FormProps): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const values = [...new FormData(event.target as HTMLFormElement, event.submitter)];
    onSubmit(Object.fromEntries(values.map(([name, value]) => [name, (value as string).trim()])));
  };
  return <form {...rest} onSubmit={submit} />;
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface FilterProps {
  label: string;
  name: string;
  query: Query;
}

export function TextFilter({
  label,
  name,
  query,
  type,
}: FilterProps & { type?: 'date' | 'datetime-local' }): JSX.Element {
  return (
    <Field label={label}>
      {type ? (
        <input type={type} name={name} defaultValue={query[name]} />
      ) : (
        <input type="text" name={name} defaultValue={query[name]} />
      )}
    </Field>
  );
}

export function ChoiceFilter({
  label,
  name,
  query,
  choices,
  textOf = String,
}: FilterProps & { choices: string[]; textOf?: (choice: string) => string }): JSX.Element {
  const [chosen, choose] = useState(query[name] ?? '');
  // One that came with a link must stay in view, or the next search would silently drop it.
  const all = chosen && !choices.includes(chosen) ? [...choices, chosen] : choices;
  return (
    <Field label={label}>
      <select
        name={name}
        aria-label={label}
        value={chosen}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        <option value="">{t('All', '全部')}</option>
        {all.map((choice) => (
          <option key={choice} value={choice}>
            {textOf(choice)}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function NoteField({ isRequired }: { isRequired: boolean }): JSX.Element {
  return (
    <Field label={t('Note, for the history', '备注（记入历史）')}>
      <input name="note" required={isRequired} maxLength={500} autoComplete="off" />
    </Field>
  );
}
