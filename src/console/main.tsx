import { render, type JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../domain/views/status.js';
import { mayAct, savedToken, session, signIn, signOut } from './core/api.js';
import { isChinese, switchLanguage, t } from './core/language.js';
import { REFRESH_MS, useLoaded, type Loaded } from './core/loading.js';
import { go, link, usePageAddress, type PageAddress } from './core/page-address.js';
import { BooksPage } from './pages/books.js';
import { CardsPage } from './pages/cards.js';
import { CheckPage } from './pages/check.js';
import { DiscrepanciesPage } from './pages/discrepancies.js';
import { JobsPage } from './pages/jobs.js';
import { MessagePage } from './pages/message.js';
import { MessagesPage } from './pages/messages.js';
import { OrderPage } from './pages/order.js';
import { OrdersPage } from './pages/orders.js';
import { OverviewPage } from './pages/overview.js';
import { SignInPage } from './pages/sign-in.js';
import { DatabaseBanner } from './parts/database-banner.js';
import { Form } from './parts/form.js';

const PAGES = {
  '': t('Overview', '概览'),
  orders: t('Orders', '订单'),
  cards: t('Cards', '卡密'),
  messages: t('Messages', '消息'),
  calls: t('Recorded calls', '调用记录'),
  discrepancies: t('Discrepancies', '差异'),
  books: t('Books', '账务'),
  jobs: t('Jobs', '任务'),
  check: t('Check', '自检'),
};

function Console(): JSX.Element {
  const address = usePageAddress();
  const status = useStatus();
  const [recoveries, setRecoveries] = useState(0);
  const showRecovered = (): void => {
    status.reload();
    setRecoveries((count) => count + 1);
  };
  const searchHint = t('Order or phone number', '订单号或手机号');
  return (
    <>
      <header class="top">
        <a class="brand" href={link('')}>
          <img src="icon.svg" alt="" /> budan
        </a>
        <nav>
          {Object.entries(PAGES).map(([page, title]) => (
            <a key={page} href={link(page)} aria-current={page === address.page ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <Form onSubmit={({ search }) => go('orders', { search })}>
          <input type="search" name="search" placeholder={searchHint} aria-label={searchHint} />
        </Form>
        <span class="quiet">
          {session().name}
          {!mayAct() && t(' (read-only)', '（只读）')}
        </span>
        <button class="plain" onClick={switchLanguage}>
          {t('中文', 'English')}
        </button>
        <button class="plain" onClick={signOut}>
          {t('Sign out', '退出')}
        </button>
      </header>
      <DatabaseBanner overview={status.data} onRecovered={showRecovered} />
      <main key={JSON.stringify([address, recoveries])}>{pageOf(address, status)}</main>
      <footer class="quiet">{t(`Times are in ${session().timezone}`, `时区：${session().timezone}`)}</footer>
    </>
  );
}

/** Read afresh for each page, so that the overview shows what was just done on another. */
function useStatus(): Loaded<Overview> {
  const status = useLoaded<Overview>('status', {}, REFRESH_MS);
  useEffect(() => {
    addEventListener('hashchange', status.reload);
    return () => removeEventListener('hashchange', status.reload);
  }, []);
  return status;
}

function pageOf({ page, id, query }: PageAddress, status: Loaded<Overview>): JSX.Element {
  switch (page) {
    case 'orders':
      return id ? <OrderPage id={id} trouble={status.data?.databaseTrouble} /> : <OrdersPage query={query} />;
    case 'messages':
    case 'calls':
      return id ? <MessagePage id={id} /> : <MessagesPage page={page} query={query} />;
    case 'discrepancies':
      return <DiscrepanciesPage query={query} />;
    case 'cards':
      return <CardsPage />;
    case 'books':
      return <BooksPage query={query} />;
    case 'jobs':
      return <JobsPage />;
    case 'check':
      return <CheckPage />;
    default:
      return <OverviewPage query={query} status={status} />;
  }
}

/** A link may bring the token after its `#`, which is never sent to a server. It is wiped from the address at once. */
function takeTokenFromLink(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null || location.hash.startsWith('#/')) return null;
  history.replaceState(null, '', link(''));
  return token;
}

function showConsole(): void {
  render(<Console />, document.body);
}

function showSignIn(error?: unknown): void {
  render(
    <SignInPage onSignedIn={showConsole} firstError={(error as Error | undefined)?.message} />,
    document.body,
  );
}

document.documentElement.lang = isChinese ? 'zh-CN' : 'en';
const token = takeTokenFromLink() ?? savedToken();
if (token === null) showSignIn();
else signIn(token).then(showConsole, showSignIn);
