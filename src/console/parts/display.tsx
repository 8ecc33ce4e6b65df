import type { ComponentChildren, JSX } from 'preact';
import { t, word } from '../core/language.js';
import type { Loaded } from '../core/loading.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const TONES: [Tone, string[]][] = [
  ['good', ['CHARGED_NOTIFIED', 'charged', 'delivered', 'confirmed', 'finished', 'ok']],
  [
    'bad',
    [
      'FAILED',
      'FAILED_NOTIFIED',
      'failed',
      'declined',
      'rejected',
      'unavailable',
      'abandoned',
      'reversed',
      'reversal',
    ],
  ],
  ['warn', ['parked', 'unknown', 'lost', 'not-found', 'not-sent', 'interrupted']],
  ['busy', ['RECEIVED', 'CHARGING', 'CHARGED', 'pending', 'waiting', 'in-flight', 'running']],
];

export function toneOf(name: string): Tone {
  return TONES.find(([, names]) => names.includes(name))?.[0] ?? 'plain';
}

export function Badge({ name, tone = toneOf(name) }: { name: string; tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{word(name)}</span>;
}

export function Card(props: {
  title?: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  const { title, aside, children } = props;
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          {aside}
        </header>
      )}
      {children}
    </section>
  );
}

export function Problem({ text }: { text: string | undefined }): JSX.Element | null {
  return text === undefined ? null : (
    <p class="banner bad" role="alert">
      {text}
    </p>
  );
}

export function WhenLoaded<Data>({
  loaded: { data, error },
  children,
}: {
  loaded: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}): JSX.Element {
  return (
    <>
      <Problem text={error} />
      {data === undefined
        ? error === undefined && <p class="empty">{t('Loading…', '加载中…')}</p>
        : children(data)}
    </>
  );
}

/** A fact without a value is left out. */
export function Facts({
  facts,
  ...rest
}: {
  facts: [name: string, value: string | null | undefined][];
  class?: string;
}): JSX.Element {
  return (
    <dl {...rest}>
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export type Column<Row> = [
  heading: ComponentChildren,
  cell: (row: Row) => ComponentChildren,
  style?: 'number' | 'tight' | 'wide',
];

export function Table<Row>(props: {
  rows: Row[];
  total?: Row;
  columns: Column<Row>[];
  empty: string;
  /** On a phone, each row is then a block of labelled cells. Other tables scroll sideways. */
  isStacked?: boolean;
}): JSX.Element {
  const { rows, total, columns, empty, isStacked } = props;
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  const line = (row: Row): JSX.Element => (
    <tr>
      {columns.map(([heading, cell, style]) => (
        <td class={style} data-label={isStacked ? heading : undefined}>
          {cell(row)}
        </td>
      ))}
    </tr>
  );
  return (
    <div class="scroll">
      <table class={isStacked ? 'stacked' : undefined}>
        <thead>
          <tr>
            {columns.map(([heading, , style]) => (
              <th class={style}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.map(line)}</tbody>
        {total && <tfoot>{line(total)}</tfoot>}
      </table>
    </div>
  );
}
