import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { isOutage, onRevoked, savedToken, signIn, signOut } from '../core/api.js';
import { switchLanguage, t } from '../core/language.js';
import { REFRESH_MS } from '../core/loading.js';
import { takeTokenFromLink } from '../core/page-address.js';
import { Problem } from '../parts/display.js';
import { Field, Form } from '../parts/form.js';

const REVOKED = t(
  'Your token is no longer valid: it was revoked or replaced. Sign in with another.',
  '你的令牌已失效（已被撤销或更换），请用新令牌登录。',
);

type Standing =
  | { is: 'in' }
  | { is: 'out'; problem?: string }
  | { is: 'trying'; token: string; wasSaved?: boolean; problem?: string };

/** Leaves the page's address alone, so that a link from an alert still holds after signing in. */
export function WhenSignedIn({ children }: { children: ComponentChildren }): JSX.Element {
  const [standing, setStanding] = useState(firstStanding);
  const tryToken = (token: string): void => setStanding({ is: 'trying', token });

  useLayoutEffect(() => {
    onRevoked(() => setStanding({ is: 'out', problem: REVOKED }));
    addEventListener('hashchange', () => {
      const token = takeTokenFromLink();
      if (token !== null) tryToken(token);
    });
  }, []);

  useEffect(() => {
    if (standing.is !== 'trying') return undefined;
    let isWanted = true;
    const attempt = async (): Promise<void> => {
      const next = await standingAfter(standing);
      if (isWanted) setStanding(next);
    };
    const timer = setTimeout(() => void attempt(), standing.problem === undefined ? 0 : REFRESH_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [standing]);

  switch (standing.is) {
    case 'in':
      return <>{children}</>;
    case 'out':
      return <SignInForm problem={standing.problem} onToken={tryToken} />;
    case 'trying':
      return <Waiting problem={standing.problem} />;
  }
}

function firstStanding(): Standing {
  const linked = takeTokenFromLink();
  const token = linked ?? savedToken();
  return token === null ? { is: 'out' } : { is: 'trying', token, wasSaved: linked === null };
}

async function standingAfter(trying: Standing & { is: 'trying' }): Promise<Standing> {
  try {
    await signIn(trying.token);
    return { is: 'in' };
  } catch (error) {
    const problem = (error as Error).message;
    return isOutage(error)
      ? { ...trying, problem }
      : { is: 'out', problem: trying.wasSaved ? REVOKED : problem };
  }
}

function SignInForm({
  problem,
  onToken,
}: {
  problem?: string;
  onToken: (token: string) => void;
}): JSX.Element {
  return (
    <Form class="card sign-in" onSubmit={({ token = '' }) => onToken(token)}>
      <Brand />
      <Field label={t('Your operator token', '操作员令牌')}>
        <input type="password" name="token" required autoFocus autoComplete="current-password" />
      </Field>
      <Problem text={problem} />
      <button class="primary">{t('Sign in', '登录')}</button>
      <button type="button" class="plain" onClick={switchLanguage}>
        {t('中文', 'English')}
      </button>
    </Form>
  );
}

function Waiting({ problem }: { problem?: string }): JSX.Element {
  if (problem === undefined) return <p class="empty">{t('Loading…', '加载中…')}</p>;
  return (
    <div class="card sign-in">
      <Brand />
      <Problem text={problem} />
      {t('There is no need to sign in again. This page keeps trying.', '无需重新登录，本页会自动重试。')}
      <button class="plain" onClick={signOut}>
        {t('Sign out', '退出')}
      </button>
    </div>
  );
}

function Brand(): JSX.Element {
  return (
    <h1 class="brand">
      <img src="icon.svg" alt="" /> budan
    </h1>
  );
}
