import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Query } from '../core/api.js';
import { t } from '../core/language.js';
import { clearComplaints, reportValidity } from '../core/validity.js';

interface FormProps {
  /** `submitter` is the value of the button that was pressed. */
  onSubmit: (values: Query & { submitter?: string }) => void;
  onInput?: (values: Query) => void;
  class?: string;
  children: ComponentChildren;
}

export function Form({ onSubmit, onInput, ...rest }: FormProps): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    if (reportValidity(form)) onSubmit(valuesOf(form, event.submitter));
  };
  const edit = (form: HTMLFormElement): void => {
    clearComplaints(form);
    onInput?.(valuesOf(form));
  };
  return <form {...rest} noValidate onSubmit={submit} onInput={(event) => edit(event.currentTarget)} />;
}

function valuesOf(form: HTMLFormElement, submitter?: HTMLElement | null): Query {
  const values = [...new FormData(form, submitter)];
  return Object.fromEntries(values.map(([name, value]) => [name, (value as string).trim()]));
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

export function TextFilter(props: FilterProps & { type?: 'date' | 'datetime-local' }): JSX.Element {
  const { label, name, query, type } = props;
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

export function ChoiceFilter(
  props: FilterProps & { choices: string[]; textOf?: (choice: string) => string },
): JSX.Element {
  const { label, name, query, choices, textOf = String } = props;
  const [chosen, choose] = useState(query[name] ?? '');
  // One that came with a link must stay in view, or the next search would silently drop it.
  const all = chosen && !choices.includes(chosen) ? [...choices, chosen] : choices;
  return (
    <Field label={label}>
      <select
        name={name}
        aria-label={label}
        value={chosen}
        onInput={(event) => choose(event.currentTarget.value)}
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

/** For a rule that HTML has no attribute for. It keeps the form from being sent, and says why under the field. */
export function useValidity(objectionTo: (text: string) => string | undefined): {
  handlers: Record<'onInput' | 'onInvalid', (event: Event) => void>;
  problem: JSX.Element | null;
} {
  const [text, setText] = useState<string>();
  const fieldOf = (event: Event): HTMLInputElement => event.currentTarget as HTMLInputElement;
  const onInput = (event: Event): void => {
    fieldOf(event).dataset.objection = objectionTo(fieldOf(event).value) ?? '';
    setText(undefined);
  };
  const onInvalid = (event: Event): void => {
    event.preventDefault();
    fieldOf(event).focus();
    setText(objectionTo(fieldOf(event).value));
  };
  const problem =
    text === undefined ? null : (
      <small class="bad" role="alert">
        {text}
      </small>
    );
  return { handlers: { onInput, onInvalid }, problem };
}

export function NoteField({ isRequired }: { isRequired: boolean }): JSX.Element {
  const { handlers, problem } = useValidity((note) =>
    isRequired && note.trim() === '' ? t('Write a note that says why.', '请填写备注，说明原因。') : undefined,
  );
  return (
    <Field
      label={
        isRequired
          ? t('Note, for the history (required)', '备注（必填，记入历史）')
          : t('Note, for the history', '备注（记入历史）')
      }
    >
      <input name="note" required={isRequired} maxLength={500} autoComplete="off" {...handlers} />
      {problem}
    </Field>
  );
}

export function ConfirmButtons({ isOff, onBack }: { isOff: boolean; onBack: () => void }): JSX.Element {
  return (
    <div class="buttons">
      <button type="button" onClick={onBack}>
        {t('Back', '返回')}
      </button>
      <button class="primary" disabled={isOff}>
        {t('Confirm', '确认')}
      </button>
    </div>
  );
}

/** A form's `submitter` is then `dry` or `real`. */
export function RunButtons({ title, isBusy }: { title: string; isBusy: boolean }): JSX.Element {
  return (
    <>
      <button name="submitter" value="dry" disabled={isBusy}>
        {t('Dry run', '试运行')}
      </button>
      <button name="submitter" value="real" class="primary" disabled={isBusy}>
        {title}
      </button>
    </>
  );
}

/** One of which must be chosen. */
export function Choice({
  label,
  name,
  choices,
}: {
  label: string;
  name: string;
  choices: string[];
}): JSX.Element {
  return (
    <Field label={label}>
      <select name={name} aria-label={label}>
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    </Field>
  );
}
