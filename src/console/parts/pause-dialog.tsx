import type { JSX } from 'preact';
import type { DestinationStatus } from '../../domain/views/status.js';
import { post, session, type Query } from '../core/api.js';
import { partsOf } from '../core/destination.js';
import { t, word } from '../core/language.js';
import { Confirmation } from './dialog.js';
import { ChoiceFilter, TextFilter } from './form.js';

const CARRIERS = ['mobile', 'unicom', 'telecom', 'broadnet'];

export interface Switching {
  target: object;
  name: string;
  isPaused: boolean;
}

export function switchingOf({ destination, pause }: DestinationStatus): Switching {
  const { kind, name } = partsOf(destination);
  return { target: { [kind]: name }, name, isPaused: pause !== null };
}

export function PauseDialog({
  target,
  name,
  isPaused,
  onClose,
}: Switching & { onClose: () => void }): JSX.Element {
  return isPaused ? (
    <Confirmation
      title={t(`Resume ${name}`, `恢复 ${name}`)}
      explanation={t(
        'Calls begin again on every node, except where another pause holds. Deadlines that have passed then take effect.',
        '所有节点恢复调用（另行暂停的除外），已超时的订单随即按超时处理。',
      )}
      note="none"
      act={() => post('resume', { ...target, keepOthers: true })}
      onClose={onClose}
    />
  ) : (
    <Confirmation
      title={t(`Pause ${name}`, `暂停 ${name}`)}
      explanation={t(
        "No node makes new calls there. Orders are still taken; a paused supplier's move to the next, or fail at their deadline.",
        '所有节点停止发起新的调用。仍会接单；暂停的供应商的订单转给下一家，或在超时后失败。',
      )}
      note="optional"
      act={(values) => post('pause', { ...target, ...withoutBlanks(values) })}
      onClose={onClose}
    >
      {'supplier' in target && (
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
