import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DestinationStatus, Overview } from '../../domain/views/status.js';
import { mayAct, post } from '../core/api.js';
import { formatCount, formatSpan, formatTime, formatYuan } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { Confirmation } from './dialog.js';
import { Badge, Card, Table } from './display.js';

interface Switching {
  target: object;
  name: string;
  isPaused: boolean;
}

export function Destinations(props: { overview: Overview; onChange: () => void }): JSX.Element {
  const { overview, onChange } = props;
  const { now, destinations, pauseOfAll } = overview;
  const [switching, setSwitching] = useState<Switching>();
  const close = (): void => {
    setSwitching(undefined);
    onChange();
  };
  const switchOf = ({ destination, pause }: DestinationStatus): JSX.Element | false => {
    const [kind = '', name = ''] = destination.split(':');
    return (
      mayAct() && (
        <button
          class="small"
          disabled={pauseOfAll !== null}
          onClick={() => setSwitching({ target: { [kind]: name }, name, isPaused: pause !== null })}
        >
          {pause ? t('Resume', '恢复') : t('Pause', '暂停')}
        </button>
      )
    );
  };
  const switchOfAll = mayAct() && (
    <button
      class="small"
      onClick={() =>
        setSwitching({ target: { all: true }, name: t('everything', '全部'), isPaused: pauseOfAll !== null })
      }
    >
      {pauseOfAll ? t('Resume everything', '全部恢复') : t('Pause everything', '全部暂停')}
    </button>
  );

  return (
    <Card title={t('Destinations', '供应商、平台与应用')} aside={switchOfAll}>
      <Table
        rows={destinations}
        empty={t('None is configured.', '尚未配置。')}
        columns={[
          [t('Name', '名称'), ({ destination }) => <Name destination={destination} />],
          [t('State', '状态'), (status) => <State {...status} />, 'wide'],
          [t('Backlog', '积压'), ({ backlog }) => formatCount(backlog), 'number'],
          [t('Oldest', '最久等待'), ({ oldest }) => oldest && formatSpan(now - oldest.receivedAt), 'number'],
          [
            t('Balance', '余额'),
            ({ balance }) =>
              balance && (
                <span class={balance.low ? 'badge bad' : undefined} title={formatTime(balance.checkedAt)}>
                  {formatYuan(balance.balanceFen)}
                </span>
              ),
            'number',
          ],
          ['', switchOf, 'number'],
        ]}
      />
      {switching && <SwitchDialog {...switching} onClose={close} />}
    </Card>
  );
}

function Name({ destination }: { destination: string }): JSX.Element {
  const [kind = '', name] = destination.split(':');
  return (
    <>
      <b>{name}</b> <span class="quiet">{word(kind)}</span>
    </>
  );
}

function State({ configured, pause, breaker, lastTrip, token }: DestinationStatus): JSX.Element {
  const isWell = configured && !pause && breaker === 'closed' && !token?.warnings.length;
  return (
    <>
      {isWell && <Badge name={t('OK', '正常')} tone="good" />}
      {!configured && <Badge name={t('Not configured', '未配置')} tone="bad" />}
      {breaker === 'open' && <Badge name={t('Breaker open', '已熔断')} tone="bad" />}
      {pause && <Badge name={t('Paused', '已暂停')} tone="warn" />}
      {pause && <small>{[pause.actor, pause.note].filter(Boolean).join(': ')}</small>}
      {token?.warnings.map(({ messageCode }) => (
        <small key={messageCode.code}>
          <Badge name={t('Token', '令牌')} tone="bad" /> {sentence(messageCode)}
        </small>
      ))}
      {token?.expiresAt && (
        <small>
          {t('Token expires', '令牌到期')} {formatTime(token.expiresAt)}
        </small>
      )}
      {lastTrip && (
        <small title={lastTrip.cause}>
          {breaker === 'open' ? t('Since', '熔断于') : t('Recovered from a trip at', '已恢复，曾熔断于')}{' '}
          {formatTime(lastTrip.at).slice(11)}: {lastTrip.cause.slice(0, 80)}
        </small>
      )}
    </>
  );
}

function SwitchDialog({ target, name, isPaused, onClose }: Switching & { onClose: () => void }): JSX.Element {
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
      act={({ note }) => post('pause', { ...target, note: note === '' ? undefined : note })}
      onClose={onClose}
    />
  );
}
