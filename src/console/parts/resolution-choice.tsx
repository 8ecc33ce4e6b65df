import type { JSX } from 'preact';
import { RESOLUTIONS, type Versions } from '../core/actions.js';
import { t } from '../core/language.js';
import { orderWord } from '../core/order-words.js';
import { NotRefundedBox } from './confirmation-boxes.js';

export function ResolutionChoice(props: {
  target: { resolutions?: string[]; deliversCards?: boolean };
  versions: Versions | undefined;
  as: string | undefined;
  onChoose: (as: string) => void;
}): JSX.Element {
  const { resolutions: offered, deliversCards } = props.target;
  const { versions, as, onChoose } = props;
  return (
    <fieldset>
      {RESOLUTIONS.filter(([value]) => offered?.includes(value) ?? true).map(([value, effect]) => (
        <label key={value}>
          <input type="radio" name="as" value={value} required onChange={() => onChoose(value)} />
          <b>{orderWord(value, deliversCards)}</b> <span class="quiet">{effect}</span>
        </label>
      ))}
      {as === 'charged' && !deliversCards && (
        <label>
          <input type="checkbox" name="chargedElsewhere" />
          {t(
            'Include orders that no supplier took: they were topped up by other means',
            '包括没有供应商受理的订单：已通过其他方式充值',
          )}
        </label>
      )}
      {(as === 'charged' || as === 'not-charged') && <NotRefundedBox versions={versions} />}
      {as && as !== 'notified' && (
        <label>
          <input type="checkbox" name="force" />
          {t(
            'Overrule an imported result, or a "pending" or "charged" that the supplier said earlier',
            '强制处理：忽略导入的结果，或供应商此前的“处理中”或“已充值”',
          )}
        </label>
      )}
    </fieldset>
  );
}
