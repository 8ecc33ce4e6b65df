import { t } from './language.js';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** As `form.reportValidity()`, in the console's language where a browser would use its own. A field may add a `data-objection`. */
export function reportValidity(form: HTMLFormElement): boolean {
  clearComplaints(form);
  for (const control of controlsOf(form))
    control.setCustomValidity(
      control.validity.valid ? (control.dataset.objection ?? '') : complaintAbout(control),
    );
  return form.reportValidity();
}

export function clearComplaints(form: HTMLFormElement): void {
  for (const control of controlsOf(form)) control.setCustomValidity('');
}

function controlsOf(form: HTMLFormElement): NodeListOf<Control> {
  return form.querySelectorAll('input, select, textarea');
}

function complaintAbout({ type, validity }: Control): string {
  if (validity.badInput || !validity.valueMissing) return t('This is not valid.', '填写的内容无效。');
  if (type === 'checkbox') return t('Tick this to go on.', '请勾选后再继续。');
  if (type === 'file') return t('Choose a file.', '请选择文件。');
  if (type === 'radio' || type === 'select-one') return t('Choose one.', '请选择一项。');
  return t('Fill this in.', '请填写此项。');
}
