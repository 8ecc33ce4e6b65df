import { render, type JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../domain/views/status.js';
import { mayAct, session, signOut } from './core/api.js';
import { isChinese, switchLanguage, t } from './core/language.js';
import { REFRESH_MS, useLoaded, type Loaded } from './core/loading.js';
import { link, usePageAddress, type PageAddress } from './core/page-address.js';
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
import { WhenSignedIn } from './pages/sign-in.js';
import { DatabaseBanner } from './parts/database-banner.js';
import { Problem } from './parts/display.js';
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
  const [refreshes, setRefreshes] = useState(0);
  const refresh = (): void => {
    status.reload();
    setRefreshes((count) => count + 1);
  };
  // The browser does nothing on going to where it already is.
  const open = (hash: string): void => {
    if (hash === location.hash) refresh();
    else location.hash = hash;
  };
  useEffect(() => {
    document.querySelector('.top [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [address.page]);
  const searchHint = t('Order or phone number', '订单号或手机号');
  return (
    <>
      <header class="top">
        <a class="brand" href={link('')}>
          <img src="icon.svg" alt="budan" /> <span aria-hidden>budan</span>
        </a>
        <nav>
          {Object.entries(PAGES).map(([page, title]) => (
            <a
              key={page}
              href={link(page)}
              onClick={() => link(page) === location.hash && refresh()}
              aria-current={page === address.page ? 'page' : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <Form onSubmit={({ search }) => open(link('orders', { search }))}>
          <input type="search" name="search" placeholder={searchHint} aria-label={searchHint} />
        </Form>
        <span class="quiet operator">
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
      <div class="outage">
        <Problem text={status.error} />
      </div>
      <DatabaseBanner overview={status.data} onRecovered={refresh} />
      <main
        key={JSON.stringify([address, refreshes])}
        class={status.error === undefined ? undefined : 'stale'}
      >
        {pageOf(address, status)}
      </main>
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
      return id ? <OrderPage id={id} overview={status.data} /> : <OrdersPage query={query} />;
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
      return <JobsPage query={query} />;
    case 'check':
      return <CheckPage />;
    default:
      return <OverviewPage query={query} status={status} />;
  }
}

document.documentElement.lang = isChinese ? 'zh-CN' : 'en';
render(
  <WhenSignedIn>
    <Console />
  </WhenSignedIn>,
  document.body,
);
