import type { JSX } from 'preact';
import { signIn } from '../core/api.js';
import { switchLanguage, t } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Problem } from '../parts/display.js';
import { Field, Form } from '../parts/form.js';

export function SignInPage(props: { onSignedIn: () => void; firstError?: string }): JSX.Element {
  const { onSignedIn, firstError } = props;
  const { isBusy, error, attempt } = useAttempt();
  return (
    <Form class="card sign-in" onSubmit={({ token = '' }) => attempt(() => signIn(token).then(onSignedIn))}>
      <h1 class="brand">
        <img src="icon.svg" alt="" /> budan
      </h1>
      <Field label={t('Your operator token', '操作员令牌')}>
        <input type="password" name="token" required autoFocus autoComplete="current-password" />
      </Field>
      <Problem text={error ?? firstError} />
      <button class="primary" disabled={isBusy}>
        {t('Sign in', '登录')}
      </button>
      <button type="button" class="plain" onClick={switchLanguage}>
        {t('中文', 'English')}
      </button>
    </Form>
  );
}
