import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type {
  CardImportReport,
  CardRemovalReport,
  ProductStock,
  RekeyReport,
} from '../../domain/views/cards.js';
import type { HistoryView } from '../../domain/views/fields.js';
import { mayAct, post } from '../core/api.js';
import { formatCount, formatTime } from '../core/format.js';
import { sentence, t } from '../core/language.js';
import { REFRESH_MS, useAttempt, useLoaded } from '../core/loading.js';
import { FileForm } from '../parts/file-form.js';
import { Confirmation } from '../parts/dialog.js';
import { Badge, Card, Problem, Table, WhenLoaded } from '../parts/display.js';
import { Field, NoteField } from '../parts/form.js';
import { PagedTable } from '../parts/paged-table.js';

export function CardsPage(): JSX.Element {
  const stock = useLoaded<ProductStock[]>('cards/stock', {}, REFRESH_MS);
  const history = useLoaded<HistoryView[]>('cards/history');
  const reload = (): void => [stock, history].forEach((loaded) => loaded.reload());
  const products = (stock.data ?? []).filter(({ configured }) => configured).map(({ product }) => product);
  return (
    <>
      <h1>{t('Cards', '卡密')}</h1>
      <Card title={t('Stock', '库存')}>
        <WhenLoaded loaded={stock}>{(rows) => <Stock rows={rows} onChanged={reload} />}</WhenLoaded>
      </Card>
      {mayAct() && products.length > 0 && <FileForms products={products} onDone={reload} />}
      <Card title={t('History', '操作记录')}>
        <WhenLoaded loaded={history}>
          {(rows) => (
            <PagedTable
              rows={rows}
              pageSize={50}
              empty={t('No cards have been imported.', '尚未导入卡密。')}
              columns={[
                [t('Time', '时间'), ({ at }) => formatTime(at)],
                [t('Who', '操作人'), ({ actor }) => actor],
                [t('What', '内容'), ({ actionCode }) => actionCode && sentence(actionCode)],
                [t('Note', '备注'), ({ note }) => typeof note === 'string' && note, 'wide'],
              ]}
            />
          )}
        </WhenLoaded>
      </Card>
      {mayAct() && <Rekeying />}
    </>
  );
}

function Stock({ rows, onChanged }: { rows: ProductStock[]; onChanged: () => void }): JSX.Element {
  const [releasing, setReleasing] = useState<string>();
  const stateOf = ({ product, configured, low, inDoubt }: ProductStock): JSX.Element => (
    <>
      {!configured && <Badge name={t('Not sold from stock', '未配置库存销售')} />}
      {low && <Badge name={t('Low', '库存不足')} tone="warn" />}{' '}
      {configured && inDoubt > 0 && mayAct() && (
        <button onClick={() => setReleasing(product)}>{t('Release', '恢复销售')}</button>
      )}
    </>
  );
  return (
    <>
      <Table
        rows={rows}
        empty={t('No product has a supplier of type stock.', '没有商品使用 stock 类型的供应商。')}
        columns={[
          [t('Product', '商品'), ({ product }) => product],
          [t('Available', '可售'), ({ available }) => formatCount(available), 'number'],
          [t('In doubt', '存疑'), ({ inDoubt }) => formatCount(inDoubt), 'number'],
          [t('Expired', '已过期'), ({ expired }) => formatCount(expired), 'number'],
          [t('Damaged', '已损坏'), ({ damaged }) => formatCount(damaged), 'number'],
          [t('Next expiry', '最近到期'), ({ nextExpiry }) => nextExpiry],
          ['', stateOf],
        ]}
      />
      {releasing !== undefined && (
        <Confirmation
          title={t(`Release the cards of ${releasing}`, `恢复销售 ${releasing} 的卡密`)}
          explanation={t(
            'The database may have forgotten sales. First remove the cards that were sold, or they will be sold again.',
            '数据库可能丢失了销售记录。请先移除已售出的卡密，否则会重复售出。',
          )}
          note="required"
          act={({ note }) => post('cards/release', { product: releasing, note }).then(onChanged)}
          onClose={() => setReleasing(undefined)}
        />
      )}
    </>
  );
}

function FileForms({ products, onDone }: { products: string[]; onDone: () => void }): JSX.Element {
  return (
    <>
      <Card title={t('Import cards', '导入卡密')}>
        <FileForm path="cards/import" button={t('Import', '导入')} describe={describeImport} onDone={onDone}>
          <Field label={t('Product', '商品')}>
            <select name="product" required aria-label={t('Product', '商品')}>
              <option value="" />
              {products.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
          <Field label={t('Cost of each, in yuan', '单张成本（元）')}>
            <input name="cost" inputMode="decimal" autoComplete="off" />
          </Field>
          <NoteField isRequired={false} />
        </FileForm>
      </Card>
      <Card title={t('Remove cards', '移除卡密')}>
        <FileForm
          path="cards/remove"
          button={t('Remove', '移除')}
          describe={describeRemoval}
          needsAttention={({ soldLines, unknownLines }) => soldLines.length + unknownLines.length > 0}
          onDone={onDone}
        >
          <NoteField isRequired />
        </FileForm>
      </Card>
    </>
  );
}

function describeImport(report: CardImportReport): string {
  const { imported, withNumber, withExpiry, expired, ignoredColumns } = report;
  const ignored = ignoredColumns.join(', ');
  return (
    t(
      `Imported ${imported}: ${withNumber} with a number, ${withExpiry} with an expiry, ${expired} expired`,
      `导入 ${imported} 张，其中 ${withNumber} 张有卡号，${withExpiry} 张有有效期，${expired} 张已过期`,
    ) + (ignored && t(` · Ignored columns: ${ignored}`, ` · 已忽略的列：${ignored}`))
  );
}

function describeRemoval({ removed, alreadyOut, soldLines, unknownLines }: CardRemovalReport): string {
  return [
    t(`Removed ${removed}, already out ${alreadyOut}`, `移除 ${removed} 张，此前已移除 ${alreadyOut} 张`),
    soldLines.length > 0 && t('Lines already sold: ', '已售出的行：') + soldLines.join(', '),
    unknownLines.length > 0 && t('Lines never held: ', '未入库的行：') + unknownLines.join(', '),
  ]
    .filter(Boolean)
    .join(' · ');
}

function Rekeying(): JSX.Element {
  const [report, setReport] = useState<RekeyReport>();
  const { isBusy, error, attempt } = useAttempt();
  const rekey = (): void => attempt(async () => setReport(await post<RekeyReport>('cards/rekey', {})));
  const button = (
    <button disabled={isBusy} onClick={rekey}>
      {t('Encrypt anew', '重新加密')}
    </button>
  );
  return (
    <Card title={t('Key', '密钥')} aside={button}>
      <p class="quiet" role={report && 'status'}>
        {report
          ? t(
              `Encrypted anew ${report.rekeyed}, unreadable ${report.unreadable}`,
              `重新加密 ${report.rekeyed} 张，无法解密 ${report.unreadable} 张`,
            )
          : t(
              'Once every node lists a new cardKey first, move the cards to it.',
              '所有节点都把新的 cardKey 列在首位后，再重新加密。',
            )}
      </p>
      <Problem text={error} />
    </Card>
  );
}
