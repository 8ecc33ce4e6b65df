import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { session } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { t } from '../core/language.js';

const HEIGHT = 170;
const AXIS = {
  stroke: '#667085',
  font: '11px system-ui, sans-serif',
  ticks: { show: false },
  grid: { stroke: '#eef0f4', width: 1 },
};

export interface Series {
  label: string;
  colour: string;
  values: (number | null)[];
  isBars?: boolean;
}

/** `max` is the least that the axis reaches. */
export function Chart(props: { times: number[]; series: Series[]; unit?: string; max: number }): JSX.Element {
  const { times, series, unit = '', max } = props;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const data: uPlot.AlignedData = [times, ...series.map(({ values }) => values)];

  useEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const spansDays = (times.at(-1) ?? 0) - (times[0] ?? 0) > 2 * 86_400_000;
    const tick = (at: number): string =>
      spansDays ? formatTime(at).slice(5, 10) : formatTime(at).slice(11, 16);
    const options: uPlot.Options = {
      ...{ width: element.clientWidth, height: HEIGHT, ms: 1 },
      tzDate: (at) => uPlot.tzDate(new Date(at), session().timezone),
      cursor: { y: false, drag: { x: false } },
      scales: { y: { range: (_, __, highest) => [0, highest > max ? highest * 1.1 : max] } },
      axes: [
        { ...AXIS, grid: { show: false }, size: 26, space: 60, values: (_, ticks) => ticks.map(tick) },
        { ...AXIS, size: 52, values: (_, ticks) => ticks.map((value) => `${value}${unit}`) },
      ],
      series: [
        { label: t('Time', '时间'), value: (_, at: number | null) => (at ? formatTime(at).slice(5) : '') },
        ...series.map((one) => seriesOf(one, unit)),
      ],
    };
    const created = (plot.current = new uPlot(options, data, element));
    const resizing = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: HEIGHT }),
    );
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData(data));
  return <div class="chart" ref={holder} />;
}

function seriesOf({ label, colour, isBars }: Series, unit: string): uPlot.Series {
  const look = isBars
    ? { paths: uPlot.paths.bars?.({ size: [0.75] }), fill: colour, width: 0, points: { show: false } }
    : { width: 2, points: { show: true, size: 4, fill: colour } };
  return {
    label,
    stroke: colour,
    value: (_, value: number | null) => (value === null ? '' : `${value}${unit}`),
    ...look,
  };
}
