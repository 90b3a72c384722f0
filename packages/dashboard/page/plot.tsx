// The one place that knows Chart.js.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartDataset,
  type ChartOptions,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatAxisPeriod, formatFigure, formatPeriod, formatTick } from "./wording";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

export interface Trace {
  name: string;
  shape: "bar" | "line";
  /** From 1. The style sheet has a colour for each, and each line has its own dashes, for those who see no colours. */
  tone: number;
  isEstimate: boolean;
  values: (number | null)[];
}

interface Props {
  periods: string[];
  traces: Trace[];
  label: string;
}

type Mixed = "bar" | "line";

const DASHES = [[], [], [6, 4]];
const DARK = matchMedia("(prefers-color-scheme: dark)");

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function readout({ name, isEstimate, values }: Trace, index: number): string {
  return `${name}: ${isEstimate && values[index] ? "≈" : ""}${formatFigure(values[index])}`;
}

function datasetOf({ shape, tone, values }: Trace, hasBars: boolean): ChartDataset<Mixed, (number | null)[]> {
  const own = colour(`tone-${tone}`);
  if (shape === "bar") {
    const hoverBackgroundColor = colour("accent-strong");
    return {
      type: "bar",
      data: values,
      order: 1,
      backgroundColor: own,
      hoverBackgroundColor,
      borderRadius: 3,
      maxBarThickness: 56,
    };
  }
  // A value between two gaps has no line, and would not be seen without its dot.
  const isAlone = (i: number): boolean => (values[i - 1] ?? values[i + 1] ?? null) === null;
  return {
    type: "line",
    data: values,
    // The dashed one is on top, so that both show where two are equal.
    order: -tone,
    borderColor: own,
    backgroundColor: own,
    borderWidth: 2,
    borderDash: DASHES[tone - 1],
    borderJoinStyle: "round",
    pointRadius: values.map((_, i) => (isAlone(i) || values.length <= (hasBars ? 10 : 16) ? 3 : 0)),
    pointHoverRadius: 4,
    clip: false,
  };
}

function optionsOf({ periods, traces }: Props): ChartOptions<Mixed> {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  const ticks = { color: colour("quiet"), font };
  const hasBars = traces.some(({ shape }) => shape === "bar");
  const spansDays = periods[0].split("T")[0] !== periods[periods.length - 1].split("T")[0];
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    scales: {
      x: {
        offset: hasBars || periods.length <= 16,
        grid: { display: false },
        border: { color: colour("line-strong") },
        ticks: {
          ...ticks,
          maxRotation: 0,
          autoSkipPadding: 20,
          callback: (i) => formatAxisPeriod(periods[Number(i)], spansDays),
        },
      },
      y: {
        beginAtZero: true,
        grid: { color: colour("line"), drawTicks: false },
        border: { display: false },
        ticks: {
          ...ticks,
          padding: 8,
          maxTicksLimit: 6,
          precision: hasBars ? 0 : undefined,
          callback: (value) => formatTick(Number(value)),
        },
      },
    },
    plugins: {
      tooltip: {
        backgroundColor: colour("tip"),
        titleFont: { ...font, weight: 600 },
        bodyFont: font,
        padding: 10,
        bodySpacing: 5,
        boxPadding: 4,
        boxWidth: 8,
        boxHeight: 8,
        usePointStyle: true,
        itemSort: (a, b) => a.datasetIndex - b.datasetIndex,
        callbacks: {
          title: ([{ dataIndex }]) => formatPeriod(periods[dataIndex]),
          label: ({ datasetIndex, dataIndex }) => readout(traces[datasetIndex], dataIndex),
        },
      },
    },
  };
}

/** The arrow keys do what the pointer does, and what they reach is read aloud. */
export function Plot(props: Props): VNode {
  const { periods, traces, label } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<Mixed, (number | null)[]> | undefined>(undefined);
  const [reached, setReached] = useState<number | undefined>(undefined);

  useEffect(() => {
    function draw(): void {
      const hasBars = traces.some(({ shape }) => shape === "bar");
      chart.current ??= new Chart<Mixed, (number | null)[]>(canvas.current as HTMLCanvasElement, {
        type: "bar",
        data: { datasets: [] },
        options: optionsOf(props),
      });
      chart.current.data = { labels: periods, datasets: traces.map((trace) => datasetOf(trace, hasBars)) };
      chart.current.options = optionsOf(props);
      chart.current.update();
    }
    draw();
    DARK.addEventListener("change", draw);
    return () => DARK.removeEventListener("change", draw);
  }, [JSON.stringify(props)]);
  useEffect(() => () => chart.current?.destroy(), []);

  function reach(index: number | undefined): void {
    const active =
      index === undefined
        ? []
        : traces.flatMap(({ values }, datasetIndex) => (values[index] === null ? [] : [{ datasetIndex, index }]));
    chart.current?.setActiveElements(active);
    chart.current?.tooltip?.setActiveElements(active, { x: 0, y: 0 });
    chart.current?.update();
    setReached(index);
  }

  function move(event: KeyboardEvent): void {
    const last = periods.length - 1;
    const next = { ArrowLeft: (reached ?? last + 1) - 1, ArrowRight: (reached ?? -1) + 1, Home: 0, End: last }[
      event.key
    ];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    reach(Math.max(0, Math.min(last, next)));
  }

  const isReached = reached !== undefined && reached < periods.length;
  return (
    <div class="plot">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={`${label}. The arrow keys read its values.`}
        onKeyDown={move}
        onBlur={() => reach(undefined)}
      />
      <p class="unseen" aria-live="polite">
        {isReached && [formatPeriod(periods[reached]), ...traces.map((trace) => readout(trace, reached))].join(". ")}
      </p>
    </div>
  );
}
