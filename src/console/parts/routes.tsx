import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteReport } from '../../domain/views/routes.js';
import type { Overview } from '../../domain/views/status.js';
import { get, session, type Query } from '../core/api.js';
import { statusAt } from '../core/destination.js';
import { formatCount, formatSpan, formatYuan } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { useAttempt } from '../core/loading.js';
import { Badge, Card, Problem, Table } from './display.js';
import { Choice, Form, TextFilter } from './form.js';

export function Routes(overview: Overview): JSX.Element {
  const waitingAt = (supplier: string): number => statusAt(overview, 'supplier', supplier)?.backlog ?? 0;
  return (
    <Card
      title={t('Routes', '通道')}
      aside={
        <span class="quiet">
          {t('Of requests that ended in the last 24 hours', '仅统计最近 24 小时内已结束的请求')}
        </span>
      }
    >
      <Table
        rows={overview.routes}
        empty={t('No request has ended lately.', '最近没有已结束的请求。')}
        columns={[
          [t('Product', '商品'), ({ product }) => product],
          [t('Carrier', '运营商'), ({ carrier }) => carrier && word(carrier)],
          [
            word('supplier'),
            ({ supplier, isResting }) => (
              <>
                {supplier} {isResting && <Badge name={t('Resting', '已降级')} tone="warn" />}
              </>
            ),
          ],
          [t('Requests', '请求数'), ({ requests }) => formatCount(requests), 'number'],
          // Rounded down, so that 100% means all.
          [
            t('Success', '成功率'),
            ({ requests, charged }) => requests > 0 && `${Math.floor((1000 * charged) / requests) / 10}%`,
            'number',
          ],
          [
            t('Waiting at the supplier', '供应商积压'),
            ({ supplier }) =>
              waitingAt(supplier) > 0 && <Badge name={formatCount(waitingAt(supplier))} tone="warn" />,
            'number',
          ],
          [
            t('Time', '平均用时'),
            ({ meanDurationMs }) => meanDurationMs !== null && formatSpan(meanDurationMs),
            'number',
          ],
          [t('Margin each', '单均毛利'), ({ meanMarginFen }) => formatYuan(meanMarginFen), 'number'],
        ]}
      />
    </Card>
  );
}

export function RouteFinder(): JSX.Element {
  const [report, setReport] = useState<RouteReport>();
  const { error, attempt } = useAttempt();
  const find = async (query: Query): Promise<void> => {
    setReport(undefined);
    setReport(await get<RouteReport>('route', query));
  };
  const rows = [
    ...(report?.routes ?? []).map((route, index) => ({ ...route, place: String(index + 1) })),
    ...(report?.skipped ?? []).map((route) => ({ ...route, place: '–' })),
  ];
  return (
    <Card title={t('Where would an order go?', '路由试算')}>
      <Form class="filters" onSubmit={(query) => attempt(() => find(query))}>
        <Choice label={t('Product', '商品')} name="product" choices={session().products} />
        <TextFilter label={t('Account', '账号')} name="account" query={{}} />
        <button>{t('Show', '试算')}</button>
      </Form>
      <Problem text={error} />
      {report && (
        <Table
          rows={rows}
          empty=""
          columns={[
            ['', ({ place }) => place, 'tight'],
            [word('supplier'), ({ supplier }) => supplier],
            [
              `${word(report.carrier ?? 'unknown-carrier')} · ${word(report.province ?? 'unknown-province')}`,
              ({ reasonCode }) => sentence(reasonCode),
              'wide',
            ],
          ]}
        />
      )}
    </Card>
  );
}
