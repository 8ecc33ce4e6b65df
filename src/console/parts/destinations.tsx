import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DestinationStatus, Overview, Pause } from '../../domain/views/status.js';
import { mayAct } from '../core/api.js';
import { formatCount, formatSpan, formatTime, formatYuan } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { Badge, Card, Table } from './display.js';
import { PauseDialog, type Switching } from './pause-dialog.js';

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
  const pausedParts = ({ destination, partialPauses = [] }: DestinationStatus): JSX.Element[] =>
    partialPauses.map(({ carrier, province, product, ...pause }) => {
      const [, supplier = ''] = destination.split(':');
      const part = [carrier && word(carrier), province, product].filter(Boolean).join(' ');
      const switching = {
        target: { supplier, carrier, province, product },
        name: `${supplier} ${part}`,
        isPaused: true,
      };
      return (
        <small key={part}>
          <Badge name={t('Paused', '已暂停')} tone="warn" /> {part} · {describePause(pause)}{' '}
          {mayAct() && (
            <button class="small" disabled={pauseOfAll !== null} onClick={() => setSwitching(switching)}>
              {t('Resume', '恢复')}
            </button>
          )}
        </small>
      );
    });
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
          [
            t('State', '状态'),
            (status) => (
              <>
                <State {...status} />
                {pausedParts(status)}
              </>
            ),
            'wide',
          ],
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
      {switching && <PauseDialog {...switching} onClose={close} />}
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
      {pause && <small>{describePause(pause)}</small>}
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

function describePause({ actor, note, until }: Pause): string {
  const end = until === undefined ? '' : t(`, until ${formatTime(until)}`, `，至 ${formatTime(until)}`);
  return [actor, note].filter(Boolean).join(': ') + end;
}
