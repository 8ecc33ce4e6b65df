import type { JSX } from 'preact';
import type { DestinationStatus } from '../../domain/views/status.js';
import { post, session, type Query } from '../core/api.js';
import { partsOf } from '../core/destination.js';
import { t, word, zh } from '../core/language.js';
import { Confirmation } from './dialog.js';
import { ChoiceFilter, TextFilter } from './form.js';

const CARRIERS = ['mobile', 'unicom', 'telecom', 'broadnet'];

const EXPLANATIONS: Record<string, Record<'pause' | 'resume', string> | undefined> = {
  supplier: {
    pause: t(
      'No node makes new calls to this supplier. Orders are still taken; its own move to the next supplier, or wait and fail at their deadline.',
      '所有节点停止调用该供应商。仍会接单；它的订单转给下一家，没有下一家则等待，超时后失败。',
    ),
    resume: t(
      'Calls begin again on every node, except where another pause holds. Deadlines that have passed then take effect.',
      '所有节点恢复调用（另行暂停的除外），已超时的订单随即按超时处理。',
    ),
  },
  platform: {
    pause: t(
      'Callbacks to this platform are held until you resume. Its orders are still taken and charged.',
      '暂缓向该平台发送回调，恢复后补发。该平台的订单照常接收和充值。',
    ),
    resume: t('The callbacks that were held are sent.', '暂缓的回调随即发出。'),
  },
  app: {
    pause: t(
      'Deliveries to this app are held until you resume. Messages for it are still taken and kept.',
      '暂缓向该应用投递，恢复后补发。发给它的消息照常接收并保存。',
    ),
    resume: t('The messages that were held are delivered.', '暂缓的消息随即投递。'),
  },
  all: {
    pause: t(
      'No node charges, queries, calls back or delivers. Orders and messages are still taken, and wait until you resume.',
      '所有节点停止充值、查询、回调和投递。订单和消息照常接收，恢复后再处理。',
    ),
    resume: t(
      'Charges, queries, callbacks and deliveries begin again, except where another pause holds. Deadlines that have passed then take effect.',
      '恢复充值、查询、回调和投递（另行暂停的除外），已超时的订单随即按超时处理。',
    ),
  },
};

type PartialPause = NonNullable<DestinationStatus['partialPauses']>[number];

export interface Switching {
  kind: string;
  target: object;
  title: string;
  isPaused: boolean;
}

export function switchingOf({ destination, pause }: DestinationStatus): Switching {
  const { kind, name } = partsOf(destination);
  const isPaused = pause !== null;
  return { kind, target: { [kind]: name }, title: titleOf(name, isPaused), isPaused };
}

export function switchingOfPart(destination: string, pause: PartialPause): Switching {
  const { kind, name: supplier } = partsOf(destination);
  const { carrier, province, product } = pause;
  const title = titleOf(`${supplier} ${describePart(pause)}`, true);
  return { kind, target: { supplier, carrier, province, product }, title, isPaused: true };
}

export function switchingOfAll(isPaused: boolean): Switching {
  const title = isPaused ? t('Resume everything', '全部恢复') : t('Pause everything', '全部暂停');
  return { kind: 'all', target: { all: true }, title, isPaused };
}

export function describePart({ carrier, province, product }: PartialPause): string {
  return [carrier && word(carrier), province, product].filter(Boolean).join(t(' ', '、'));
}

function titleOf(name: string, isPaused: boolean): string {
  return isPaused ? t(`Resume ${name}`, zh`恢复 ${name}`) : t(`Pause ${name}`, zh`暂停 ${name}`);
}

export function PauseDialog({
  kind,
  target,
  title,
  isPaused,
  onClose,
}: Switching & { onClose: () => void }): JSX.Element {
  return isPaused ? (
    <Confirmation
      title={title}
      explanation={EXPLANATIONS[kind]?.resume ?? ''}
      note="none"
      act={() => post('resume', { ...target, keepOthers: true })}
      onClose={onClose}
    />
  ) : (
    <Confirmation
      title={title}
      explanation={EXPLANATIONS[kind]?.pause ?? ''}
      note="optional"
      act={(values) => post('pause', { ...target, ...withoutBlanks(values) })}
      onClose={onClose}
    >
      {kind === 'supplier' && (
        <div class="filters">
          <ChoiceFilter
            label={t('Carrier', '运营商')}
            name="carrier"
            query={{}}
            choices={CARRIERS}
            textOf={word}
          />
          <TextFilter label={t('Province', '省份')} name="province" query={{}} />
          <ChoiceFilter label={t('Product', '商品')} name="product" query={{}} choices={session().products} />
        </div>
      )}
      <TextFilter
        label={t('Until, if it is to end by itself', '自动恢复时间（可不填）')}
        name="until"
        type="datetime-local"
        query={{}}
      />
    </Confirmation>
  );
}

function withoutBlanks(values: Query): Query {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ''));
}
