/** In pixels. The narrowest fills a phone of 360, less the margins. */
export const CHART_WIDTHS = { wide: 860, medium: 560, narrow: 328 };

export const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 860px; margin: 0 auto; padding: 16px 16px 48px; overflow-wrap: break-word; container-type: inline-size; }
h1 { font-size: 28px; line-height: 1.2; margin: 16px 0 8px; }
h2 { font-size: 22px; line-height: 1.25; margin: 44px 0 8px; padding-bottom: 4px; border-bottom: 2px solid #222; }
h3 { font-size: 17px; line-height: 1.3; margin: 28px 0 4px; }
p { margin: 8px 0; }
a { color: #005a8e; }
ul { margin: 8px 0; padding-left: 20px; }
li + li { margin-top: 6px; }
figure { margin: 0; }
summary { cursor: pointer; margin-top: 16px; color: #005a8e; }
.note { color: #555; font-size: 14px; }
.facts { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 12px; margin: 8px 0; color: #555; font-size: 14px; }
.facts dt { font-weight: 600; }
.facts dd { margin: 0; }
.lead { margin: 20px 0; padding: 12px 16px; background: #eef6fb; border-left: 4px solid #0072b2; }
.lead h2 { margin: 0; border: 0; font-size: 20px; }
.lead h3 { margin-top: 12px; }
table { width: 100%; margin: 12px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid #e2e2e2; text-align: left; vertical-align: top; }
th[scope=row] { font-weight: normal; }
th[scope=rowgroup] { background: #f1f1f1; }
.numbers td, .numbers th[scope=col] + th { text-align: right; }
.numbers td { white-space: nowrap; }
.lead th[scope=rowgroup] { background: #dcebf5; }
.prose { table-layout: fixed; }
.prose td { font-weight: 500; }
.prose .group th[scope=row] { padding-left: 24px; }
.prose th[scope=row] { color: #555; }
.choice .prose { table-layout: auto; margin: 4px 0 0; font-size: 16px; }
.choice .prose th[scope=row] { color: inherit; font-weight: 600; white-space: nowrap; padding-left: 0; padding-right: 20px; }
.choice .prose td { padding-left: 0; font-weight: normal; }
.choice tr:last-child > * { border: 0; }
.fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(180px, 1fr)); gap: 4px 16px; margin-top: 12px; }
.fields label { display: block; font-size: 14px; font-weight: 600; }
.fields input { box-sizing: border-box; width: 100%; padding: 6px 8px; border: 1px solid #777; border-radius: 4px; font: inherit; }
.fields input[aria-invalid=true] { border-color: #b3261e; outline-color: #b3261e; }
.message { margin: 2px 0; color: #b3261e; font-size: 14px; }
.estimates { padding: 0; list-style: none; }
.estimates li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 12px; margin: 0; padding: 6px 0; border-bottom: 1px solid #e2e2e2; }
.estimates small { color: #555; font-size: 14px; }
.estimates code, .estimates p { grid-column: 1 / -1; margin: 0; font-size: 13px; }
button { margin-top: 12px; padding: 8px 14px; border: 0; border-radius: 4px; background: #0072b2; color: white; font: inherit; cursor: pointer; }
button:disabled { background: #777; cursor: progress; }
@container (width < ${CHART_WIDTHS.wide}px) { .wide { display: none; } }
@container (width < ${CHART_WIDTHS.medium}px) or (width >= ${CHART_WIDTHS.wide}px) { .medium { display: none; } }
@container (width >= ${CHART_WIDTHS.medium}px) { .narrow { display: none; } }
@media (max-width: 600px) {
  h1 { font-size: 23px; }
  .lead { padding: 10px 12px; }
  .numbers { display: grid; grid-template-columns: repeat(var(--figures), auto); column-gap: 8px; }
  .numbers thead, .numbers tbody, .numbers tr { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; }
  .numbers thead { position: sticky; top: 0; background: white; }
  .numbers tr { padding: 3px 0; border-bottom: 1px solid #e2e2e2; }
  .numbers tr > * { padding: 0; border: 0; font-size: 11px; }
  .numbers tr > :first-child { grid-column: 1 / -1; font-size: 13px; }
  .numbers .group tr:first-child { background: #f1f1f1; }
  .prose, .prose tbody, .prose tr, .prose th, .prose td { display: block; }
  .prose th[scope=row] { border: 0; padding-bottom: 0; }
  .prose td { padding-top: 0; }
  .prose .group td { padding-left: 24px; }
}`;
