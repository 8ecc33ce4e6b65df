import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DiscrepancyView } from '../../domain/views/books.js';
import { mayAct, post, type Query } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { link } from '../core/page-address.js';
import { Confirmation } from '../parts/dialog.js';
import { Badge, Card, Table, WhenLoaded } from '../parts/display.js';
import { ExportButtons } from '../parts/export-buttons.js';

const MAX_LISTED = 1000;

export function DiscrepanciesPage({ query: { all } }: { query: Query }): JSX.Element {
  const loaded = useLoaded<DiscrepancyView[]>('discrepancies', { all, limit: String(MAX_LISTED) });
  const [closing, setClosing] = useState<DiscrepancyView>();
  const finish = (): void => {
    setClosing(undefined);
    loaded.reload();
  };
  const close = async (id: string, note: string | undefined): Promise<void> => {
    const { notOpen } = await post<{ notOpen: string[] }>('discrepancies/close', { id, note });
    if (notOpen.length > 0) throw new Error(t('Somebody else has closed it.', '已被他人关闭。'));
  };
  const stateOf = (row: DiscrepancyView): JSX.Element =>
    row.closed ? (
      <>
        <Badge name={t('Closed', '已关闭')} />
        <small>{`${row.closed.actor}: ${row.closed.note ?? ''}`}</small>
      </>
    ) : (
      <Badge name={t('Open', '未关闭')} tone="warn" />
    );

  return (
    <>
      <div class="heading">
        <h1>{t('Discrepancies', '差异')}</h1>
        <ExportButtons name="discrepancies" query={{ all }} />
        <nav class="segments">
          <a href={link('discrepancies')} aria-current={all ? undefined : 'true'}>
            {t('Open', '未关闭')}
          </a>
          <a href={link('discrepancies', { all: 'true' })} aria-current={all ? 'true' : undefined}>
            {t('All', '全部')}
          </a>
        </nav>
      </div>
      <Card>
        <WhenLoaded loaded={loaded}>
          {(rows) => (
            <Table
              rows={rows}
              empty={t('The outside world agrees with the books.', '没有差异。')}
              columns={[
                [
                  t('Order or request', '订单号或请求号'),
                  ({ orderId, outOrderId, requestId }) =>
                    orderId ? <a href={link(`orders/${orderId}`)}>{outOrderId}</a> : requestId,
                ],
                [t('Kind', '类型'), ({ kind }) => word(kind)],
                [t('Found', '发现时间'), ({ foundAt }) => formatTime(foundAt)],
                [t('What', '内容'), ({ messageCode }) => sentence(messageCode), 'wide'],
                [t('State', '状态'), stateOf],
                [
                  '',
                  (row) =>
                    !row.closed &&
                    mayAct() && (
                      <button class="small" onClick={() => setClosing(row)}>
                        {t('Close', '关闭')}
                      </button>
                    ),
                  'number',
                ],
              ]}
            />
          )}
        </WhenLoaded>
        {loaded.data?.length === MAX_LISTED && (
          <p class="empty">{t(`These are the newest ${MAX_LISTED}.`, `仅显示最新的 ${MAX_LISTED} 条。`)}</p>
        )}
      </Card>
      {closing && (
        <Confirmation
          title={t('Close the discrepancy', '关闭差异')}
          explanation={t(
            'Say what was done about it. The order itself does not change.',
            '请说明处理方式。订单本身不会改变。',
          )}
          note="required"
          act={({ note }) => close(closing.id, note)}
          onClose={finish}
        />
      )}
    </>
  );
}
