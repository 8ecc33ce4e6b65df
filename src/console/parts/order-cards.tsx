import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { GivenCardsReport, ShownCards } from '../../domain/views/cards.js';
import type { OrderDetails } from '../../domain/views/orders.js';
import { mayAct, post } from '../core/api.js';
import { t } from '../core/language.js';
import { FileForm } from './file-form.js';
import { Confirmation } from './dialog.js';
import { Card, Problem, Table } from './display.js';
import { NoteField } from './form.js';

/** Nothing for an order that can have no cards, or for an operator who may only read. */
export function OrderCards({
  order,
  onGiven,
}: {
  order: OrderDetails;
  onGiven: () => void;
}): JSX.Element | null {
  const [isAsking, setAsking] = useState(false);
  const [shown, setShown] = useState<ShownCards>();
  const { orderId, deliversCards, parked, status, parkedReasonCode } = order;
  if (!mayAct() || !(deliversCards || parkedReasonCode?.code === 'cards-given')) return null;

  const isInDoubt = parkedReasonCode?.code.startsWith('doubt-') === true;
  const takesCards = order.lacksCards || (parked && (isInDoubt || (status as string) === 'CHARGING'));
  const toggle = shown ? (
    <button onClick={() => setShown(undefined)}>{t('Hide', '隐藏')}</button>
  ) : (
    <button onClick={() => setAsking(true)}>{t('Show cards', '查看卡密')}</button>
  );
  return (
    <Card title={t('Cards', '卡密')} aside={toggle}>
      {shown && <Codes {...shown} />}
      {takesCards && <GiveForm order={order} onGiven={onGiven} />}
      {isAsking && (
        <Confirmation
          title={t('Show cards', '查看卡密')}
          explanation={t("Your look is recorded in the order's history.", '本次查看将记入订单历史。')}
          note="required"
          act={async ({ note }) => setShown(await post<ShownCards>('cards/show', { orderId, note }))}
          onClose={() => setAsking(false)}
        />
      )}
    </Card>
  );
}

function Codes({ cards, unreadable }: ShownCards): JSX.Element {
  return (
    <>
      {unreadable > 0 && (
        <Problem text={t(`Cannot be decrypted: ${unreadable}`, `无法解密：${unreadable}`)} />
      )}
      <Table
        rows={cards}
        empty={t('No card is stored for this order.', '该订单没有卡密。')}
        columns={[
          [t('Number', '卡号'), ({ number }) => number],
          [t('Secret', '卡密'), ({ secret }) => secret],
          [t('Valid until', '有效期'), ({ expiresAt }) => expiresAt],
          [t('Delivered', '交付'), ({ delivered }) => (delivered ? t('yes', '是') : t('no', '否'))],
        ]}
      />
    </>
  );
}

function GiveForm({ order, onGiven }: { order: OrderDetails; onGiven: () => void }): JSX.Element {
  const { orderId, deliversCards, lacksCards } = order;
  const delivers = deliversCards && !lacksCards;
  return (
    <FileForm<GivenCardsReport>
      path="cards/give"
      button={delivers ? t('Deliver these cards', '用这些卡密发货') : t('Record these cards', '补录卡密')}
      onDone={onGiven}
      describe={({ given }) => t(`Cards for the buyer: ${given}`, `交付卡密：${given}`)}
    >
      <input type="hidden" name="orderId" value={orderId} />
      <NoteField isRequired />
      {delivers && (
        <label class="tick">
          <input type="checkbox" name="notRefunded" value="true" />
          {t('The platform has not refunded it', '平台尚未退款')}
        </label>
      )}
    </FileForm>
  );
}
