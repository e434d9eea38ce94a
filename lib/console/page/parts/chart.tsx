import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import type { Read } from '../client';
import { exactTime, figure } from '../format';

/** From the bottom of a bar up. Each has a colour of its name in the stylesheet. */
const OUTCOMES = ['finished', 'unfinished', 'dead', 'refused'] as const;
const HEIGHT_PX = 190;

export type Bar = Record<(typeof OUTCOMES)[number] | 'startMs' | 'endMs', number>;

interface Props {
  readonly traffic: Read<'traffic'>;
  readonly refusals: Read<'refusals'>;
  onPick(bar: Bar): void;
}

export function Chart({ traffic: { steps, stepMs }, refusals, onPick }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot>();
  const [hovered, setHovered] = useState<number>();
  const refusedAtMs = refusals.map(({ at }) => Date.parse(at));
  const bars = steps.map(
    (step): Bar => ({
      ...step,
      endMs: step.startMs + stepMs,
      refused: refusedAtMs.filter((atMs) => atMs >= step.startMs && atMs < step.startMs + stepMs).length,
    }),
  );

  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const chart = new UPlot(optionsFor(element, stepMs, setHovered), [[]], element);
    plot.current = chart;
    const resizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT_PX }));
    resizes.observe(element);
    const theme = matchMedia('(prefers-color-scheme: dark)');
    // redraw() would keep the old colours of the bars, or else pad the time axis again.
    theme.onchange = () => chart.setData(chart.data);
    return () => {
      theme.onchange = null;
      resizes.disconnect();
      chart.destroy();
    };
  }, [stepMs]);

  useEffect(() => {
    // Running totals, drawn tallest first, make a stack.
    const stacked = OUTCOMES.map((own, level) =>
      bars.map((bar) => (bar[own] ? sum(OUTCOMES.slice(0, level + 1).map((outcome) => bar[outcome])) : null)),
    );
    plot.current?.setData([bars.map(({ startMs }) => startMs + stepMs / 2), ...stacked.reverse()]);
  }, [steps, refusals]);

  const picked = bars[hovered ?? -1];
  const filled = bars.flatMap((bar, index) => (OUTCOMES.some((outcome) => bar[outcome] > 0) ? index : []));
  const pointAt = (index: number | undefined): void => {
    const [chart, bar] = [plot.current, bars[index ?? -1]];
    if (bar) chart?.setCursor({ left: chart.valToPos(bar.startMs + stepMs / 2, 'x'), top: 0 });
  };
  const onKey = (event: KeyboardEvent): void => {
    const from = hovered ?? bars.length;
    const targets: Record<string, number | undefined> = {
      ...{ ArrowLeft: filled.findLast((index) => index < from), ArrowRight: filled.find((index) => index > from) },
      ...{ Home: filled[0], End: filled.at(-1) },
    };
    if (event.key === 'Enter' && picked) onPick(picked);
    else if (event.key in targets) pointAt(targets[event.key]);
    else return;
    event.preventDefault();
  };
  return (
    <div class="chart">
      <ul class="legend">
        {OUTCOMES.map((outcome) => (
          <li key={outcome} class={outcome}>
            <b>{figure(sum((picked ? [picked] : bars).map((bar) => bar[outcome])))}</b> {outcome}
          </li>
        ))}
        {picked && <li class="when">from {exactTime(picked.startMs)}</li>}
      </ul>
      <div
        ref={box}
        role="slider"
        tabIndex={0}
        aria-label="Requests over time. The arrow keys choose a bar, and Enter lists its events."
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={hovered ?? bars.length - 1}
        aria-valuetext={picked && describe(picked)}
        onFocus={(event) => event.currentTarget.matches(':focus-visible') && pointAt(filled.at(-1))}
        onBlur={() => plot.current?.setCursor({ left: -1, top: -1 })}
        onKeyDown={onKey}
        onClick={() => {
          const bar = bars[plot.current?.cursor.idx ?? -1];
          if (bar) onPick(bar);
        }}
      />
      {filled.length === 0 && <p>No requests in this time</p>}
    </div>
  );
}

function describe(bar: Bar): string {
  return `From ${exactTime(bar.startMs)}: ${OUTCOMES.map((outcome) => `${bar[outcome]} ${outcome}`).join(', ')}`;
}

function optionsFor(element: HTMLElement, stepMs: number, onHover: (index?: number) => void): UPlot.Options {
  const colour = (name: string) => (): string => getComputedStyle(element).getPropertyValue(`--${name}`);
  const axis: UPlot.Axis = {
    stroke: colour('muted'),
    font: '11px Inter, system-ui, sans-serif',
    ticks: { show: false },
  };
  const isDays = stepMs > 3_600_000;
  const label = new Intl.DateTimeFormat(
    undefined,
    isDays ? { month: 'short', day: 'numeric' } : { timeStyle: 'short', hourCycle: 'h23' },
  );
  return {
    width: element.clientWidth,
    height: HEIGHT_PX,
    ms: 1,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [({ cursor }) => onHover(cursor.idx ?? undefined)] },
    scales: {
      x: { range: (_, min, max) => [min - stepMs / 2, max + stepMs / 2] },
      y: { range: (_, _min, max) => [0, Math.max(4, (max ?? 0) * 1.1)] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 70,
        grid: { show: false },
        incrs: isDays ? [1, 2, 4].map((days) => days * 86_400_000) : undefined,
        values: (_, times) => times.map((atMs) => label.format(atMs)),
      },
      {
        ...axis,
        size: 44,
        grid: { stroke: colour('line'), width: 1 },
        incrs: [1, 10, 100, 1_000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]),
      },
    ],
    series: [
      {},
      ...OUTCOMES.toReversed().map((outcome) => ({
        fill: colour(outcome),
        width: 0,
        points: { show: false },
        paths: UPlot.paths.bars?.({ size: [0.72] }),
      })),
    ],
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
