import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DestinationStatus, Overview, Pause, Trouble } from '../../domain/views/status.js';
import { mayAct } from '../core/api.js';
import { partsOf, troublesAt } from '../core/destination.js';
import { formatCount, formatSpan, formatTime } from '../core/format.js';
import { actorName, COLON, phrase, sentence, t, word } from '../core/language.js';
import { Balance } from './balance.js';
import { Badge, Card, Table } from './display.js';
import {
  describePart,
  PauseDialog,
  switchingOf,
  switchingOfAll,
  switchingOfPart,
  type Switching,
} from './pause-dialog.js';

export function Destinations(props: { overview: Overview; onChange: () => void }): JSX.Element {
  const { overview, onChange } = props;
  const { now, destinations, pauseOfAll } = overview;
  const [switching, setSwitching] = useState<Switching>();
  const close = (): void => {
    setSwitching(undefined);
    onChange();
  };
  const switchOf = (status: DestinationStatus): JSX.Element | false =>
    mayAct() && (
      <button class="small" disabled={pauseOfAll !== null} onClick={() => setSwitching(switchingOf(status))}>
        {status.pause ? t('Resume', '恢复') : t('Pause', '暂停')}
      </button>
    );
  const pausedParts = ({ destination, partialPauses = [] }: DestinationStatus): JSX.Element[] =>
    partialPauses.map((pause) => {
      const part = describePart(pause);
      const switching = switchingOfPart(destination, pause);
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
  const ofAll = switchingOfAll(pauseOfAll !== null);
  const switchOfAll = mayAct() && (
    <button class="small" onClick={() => setSwitching(ofAll)}>
      {ofAll.title}
    </button>
  );

  return (
    <Card title={t('Destinations', '供应商、平台与应用')} aside={switchOfAll}>
      <Table
        rows={destinations}
        isStacked
        empty={t('None is configured.', '尚未配置。')}
        columns={[
          [t('Name', '名称'), ({ destination }) => <Name destination={destination} />],
          [
            t('State', '状态'),
            (status) => (
              <>
                <State {...status} troubles={troublesAt(overview, status.destination)} />
                {pausedParts(status)}
              </>
            ),
            'wide',
          ],
          [t('Backlog', '积压'), ({ backlog }) => formatCount(backlog), 'number'],
          [t('Oldest', '最久等待'), ({ oldest }) => oldest && formatSpan(now - oldest.receivedAt), 'number'],
          [
            t('Balance', '余额'),
            ({ destination, balance }) =>
              balance && (
                <Balance
                  supplier={partsOf(destination).name}
                  balance={balance}
                  now={now}
                  onChecked={onChange}
                />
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
  const { kind, name } = partsOf(destination);
  return (
    <>
      <b>{name}</b> <span class="quiet">{word(kind)}</span>
    </>
  );
}

function State(props: DestinationStatus & { troubles: Trouble[] }): JSX.Element {
  const { configured, pause, breaker, lastTrip, token, balance, troubles } = props;
  const has = (wanted: string): boolean => troubles.some(({ kind }) => kind === wanted);
  const isWell =
    configured && !pause && breaker === 'closed' && troubles.every(({ kind }) => kind === 'breaker');
  const isEmpty = balance !== null && balance.balanceFen <= 0;
  return (
    <>
      {isWell && <Badge name={t('OK', '正常')} tone="good" />}
      {!configured && <Badge name={t('Not configured', '未配置')} tone="bad" />}
      {breaker === 'open' && <Badge name={t('Breaker open', '已熔断')} tone="bad" />}
      {balance?.low && (
        <Badge name={isEmpty ? t('Empty', '余额耗尽') : t('Low balance', '余额不足')} tone="bad" />
      )}
      {has('supplier-failures') && <Badge name={t('Many failures', '失败率高')} tone="bad" />}
      {has('old-orders') && <Badge name={t('Old orders', '订单积压')} tone="bad" />}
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
        <small>
          {isWell ? t('Recovered from a trip at', '已恢复，曾熔断于') : t('Last failed at', '最近失败于')}{' '}
          {formatTime(lastTrip.at).slice(11) + COLON + phrase(lastTrip.cause)}
        </small>
      )}
    </>
  );
}

function describePause({ actor, note, until }: Pause): string {
  const end = until === undefined ? '' : t(`, until ${formatTime(until)}`, `，至 ${formatTime(until)}`);
  return [actorName(actor), note].filter(Boolean).join(COLON) + end;
}
