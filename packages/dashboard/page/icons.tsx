import type { VNode } from "preact";

const PATHS = {
  visitors: "M8 7.5a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5ZM3 13.5c.4-2.4 2.4-3.7 5-3.7s4.6 1.3 5 3.7",
  audiences: "M6 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8ZM10 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8Z",
  sums: "M12 4.5V3H4l4.5 5L4 13h8v-1.5",
  quantiles: "M1.5 13C5 13 4.5 3 7 3s2 10 7.5 10",
  top: "M3 4h10M3 8h7M3 12h4",
  bars: "M3.5 13V9M8 13V3M12.5 13V6",
  download: "M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10",
  refresh: "M13 8a5 5 0 1 1-1.6-3.7L13 5.8M13 2.5v3.3H9.7",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9ZM10.3 10.3l3.2 3.2",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  warning: "M8 2.5l6 10.5H2ZM8 6.7v2.8M8 11.3v.1",
  clock: "M8 13.5a5.5 5.5 0 1 0 0-11 5.5 5.5 0 0 0 0 11ZM8 5v3l2 1.5",
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
