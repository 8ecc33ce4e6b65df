import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CheckReport } from '../../domain/views/check.js';
import { mayAct, post, session, type Query } from '../core/api.js';
import { sentence, t, word } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { go } from '../core/page-address.js';
import { Confirmation } from '../parts/dialog.js';
import { Badge, Card, Problem, Table } from '../parts/display.js';
import { Choice, Field, Form } from '../parts/form.js';
import { Transcript } from '../parts/transcript.js';

export function CheckPage(): JSX.Element {
  return (
    <>
      <h1>{t('Check', '自检')}</h1>
      {mayAct() ? (
        <>
          <Credentials />
          <TestOrder />
        </>
      ) : (
        <p class="empty">{t('Checking needs full access.', '只读账号无法自检。')}</p>
      )}
    </>
  );
}

function Credentials(): JSX.Element {
  const [report, setReport] = useState<CheckReport>();
  const { isBusy, error, attempt } = useAttempt();
  const run = async ({ submitter }: Query): Promise<void> => {
    setReport(undefined);
    setReport(await post<CheckReport>('check', { alert: submitter === 'alert' }));
  };
  return (
    <Card title={t('Credentials', '凭证')}>
      <Form onSubmit={(values) => attempt(() => run(values))}>
        <div class="buttons">
          <button name="submitter" value="alert" disabled={isBusy}>
            {t('Check, and send a test alert', '检查并发送测试告警')}
          </button>
          <button class="primary" disabled={isBusy}>
            {t('Check', '开始检查')}
          </button>
        </div>
      </Form>
      <Problem text={error} />
      <Table
        rows={report?.findings ?? []}
        empty={isBusy ? t('Checking…', '检查中…') : t('This charges nothing.', '检查不会产生任何扣款。')}
        columns={[
          [t('Result', '结果'), ({ status }) => <Badge name={status} />, 'tight'],
          [t('What', '对象'), ({ subject, name = '' }) => `${word(subject)} ${name}`],
          [
            t('Finding', '说明'),
            ({ messageCode, transcript }) => (
              <>
                {sentence(messageCode)}
                <Transcript entries={transcript} />
              </>
            ),
            'wide',
          ],
        ]}
      />
    </Card>
  );
}

function TestOrder(): JSX.Element {
  const [asked, setAsked] = useState<Query>();
  const title = t('Make a test order', '测试下单');
  const { supplier = '', product = '', account = '' } = asked ?? {};
  // The order's own page follows it from there.
  const place = async (): Promise<void> => {
    const { order } = await post<CheckReport>('check', {
      supplier,
      product,
      account,
      charge: true,
      wait: '0s',
    });
    go(`orders/${order?.orderId ?? ''}`);
  };
  return (
    <Card title={title}>
      <Form class="filters" onSubmit={setAsked}>
        <Choice label={t('Supplier', '供应商')} name="supplier" choices={session().suppliers} />
        <Choice label={t('Product', '商品')} name="product" choices={session().products} />
        <Field label={t('Account', '充值账号')}>
          <input type="text" name="account" required />
        </Field>
        <button>{title}</button>
      </Form>
      {asked && (
        <Confirmation
          title={title}
          explanation={t(
            `${supplier} will really top up ${account} with ${product}, and you pay for it.`,
            `${supplier} 将为 ${account} 真实充值 ${product}，并从你的余额中扣款。`,
          )}
          note="none"
          act={place}
          onClose={() => setAsked(undefined)}
        />
      )}
    </Card>
  );
}
