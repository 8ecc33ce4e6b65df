import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DestinationStatus, Overview, Trouble } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { mayAct } from '../core/api.js';
import { describeDestination, partsOf, troublesAt } from '../core/destination.js';
import { phrase, sentence, t } from '../core/language.js';
import { link } from '../core/page-address.js';
import { Problem } from './display.js';
import {
  describePart,
  PauseDialog,
  switchingOf,
  switchingOfAll,
  switchingOfPart,
  type Switching,
} from './pause-dialog.js';

interface Props {
  overview: Overview;
  /** The destination that a link asked for. */
  first: string | undefined;
  onChange: () => void;
}

interface Item {
  tone: 'bad' | 'warn';
  lines: string[];
  status?: DestinationStatus;
  switches?: Switching[];
  links?: [page: string, title: string][];
}

/** What is worth an alert, and what is paused. Suppliers come first, so that on a phone their Pause is in view. */
export function Troubles({ overview, first, onChange }: Props): JSX.Element {
  const [switching, setSwitching] = useState<Switching>();
  const rank = ({ status, tone }: Item): number => {
    if (!status) return tone === 'bad' ? 3 : 4;
    if (status.destination === first) return 0;
    if (tone === 'warn') return 4;
    return partsOf(status.destination).kind === 'supplier' ? 1 : 2;
  };
  const items = itemsOf(overview).sort((one, other) => rank(one) - rank(other));
  const unheard = overview.alertFailure ? phrase(overview.alertFailure.message) : undefined;
  const close = (): void => {
    setSwitching(undefined);
    onChange();
  };
  return (
    <section class="troubles" aria-label={t('How things stand', '当前状况')}>
      {items.length === 0 && !overview.databaseTrouble && !unheard && (
        <p class="banner good">{t('All is well.', '一切正常。')}</p>
      )}
      {items.map(({ tone, lines, status, switches = [], links = [] }) => (
        <div key={status?.destination ?? lines[0]} class={`banner ${tone}`}>
          <div>
            {lines.map((line) => (
              <p key={line}>{line}</p>
            ))}
          </div>
          {mayAct() &&
            switches.map((wanted) => (
              <button key={wanted.title} onClick={() => setSwitching(wanted)}>
                {wanted.title}
              </button>
            ))}
          {links.map(([page, title]) => (
            <a key={page} href={link(page)}>
              {title}
            </a>
          ))}
        </div>
      ))}
      <Problem text={unheard && t(`Alerts are not arriving: ${unheard}`, `告警未送达：${unheard}`)} />
      {switching && <PauseDialog {...switching} onClose={close} />}
    </section>
  );
}

function itemsOf(overview: Overview): Item[] {
  const { destinations, pauseOfAll } = overview;
  const items: Item[] = [];
  if (pauseOfAll)
    items.push({
      tone: 'bad',
      lines: [t('Everything is paused.', '已全部暂停。')],
      switches: [switchingOfAll(true)],
    });
  for (const status of destinations)
    items.push(itemAt(status, troublesAt(overview, status.destination), pauseOfAll !== null));
  // The database has a banner of its own, on every page.
  for (const { kind, textCode, page } of troublesAt(overview, null))
    if (kind !== 'database')
      items.push({ tone: 'bad', lines: [sentence(textCode)], links: linksTo(page, overview) });
  return items.filter(({ lines }) => lines.length > 0);
}

/** Parked messages and parked calls are counted together, and listed apart. */
function linksTo(page: string, { parkedMessages }: Overview): Item['links'] {
  if (page.startsWith('messages?') && parkedMessages.some(({ areCalls }) => areCalls))
    return [
      [page, t('Open the messages', '查看消息')],
      [page.replace('messages', 'calls'), t('Open the recorded calls', '查看调用记录')],
    ];
  return page ? [[page, t('Open', '查看')]] : [];
}

function itemAt(status: DestinationStatus, troubles: Trouble[], isAllPaused: boolean): Item {
  const destination = describeDestination(status.destination);
  // The alert outlasts the trip.
  const lasting = troubles.filter(({ kind }) => kind !== 'breaker' || status.breaker === 'open');
  const midSentence = destination.charAt(0).toLowerCase() + destination.slice(1);
  const lines = lasting.map(({ textCode }) => sentence({ ...textCode, destination: midSentence } as Reason));
  if (lasting.length < troubles.length)
    lines.push(
      t(
        `${destination} tripped its breaker in the last ten minutes.`,
        `${destination} 在最近十分钟内曾熔断。`,
      ),
    );
  if (status.pause && !isAllPaused) lines.push(t(`${destination} is paused.`, `${destination} 已暂停。`));
  const { partialPauses = [] } = status;
  for (const part of partialPauses.map(describePart))
    lines.push(t(`${destination} is paused for ${part}.`, `${destination} 已部分暂停：${part}。`));
  const switches = [
    ...partialPauses.map((pause) => switchingOfPart(status.destination, pause)),
    switchingOf(status),
  ];
  return { tone: lasting.length > 0 ? 'bad' : 'warn', lines, status, switches: isAllPaused ? [] : switches };
}
