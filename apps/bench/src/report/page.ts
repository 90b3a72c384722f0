import type { Chart } from "./charts";

const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 900px; margin: 0 auto; padding: 16px; }
h1 { overflow-wrap: anywhere; line-height: 1.2; }
figure { margin: 0; }
.table { overflow-x: auto; margin: 16px 0; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 10px 3px 0; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
.numbers td { white-space: nowrap; }
.narrow { display: none; }
@media (max-width: 600px) { .wide { display: none; } .narrow { display: block; } }`;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function paragraph(text: string): string {
  return `<p>${escapeHtml(text)}</p>`;
}

export function heading(text: string): string {
  return `<h2>${escapeHtml(text)}</h2>`;
}

/** Drawn twice, since a chart scaled down to a phone would have unreadable text. */
export function figure(chart: Chart): string {
  return `<div class="wide">${chart(860)}</div><div class="narrow">${chart(360)}</div>`;
}

export function table([headings, ...rows]: readonly (readonly string[])[], style = "numbers"): string {
  const row = (tag: string, cells: readonly string[]): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  return `<div class="table ${style}"><table>${row("th", headings)}${rows.map((cells) => row("td", cells)).join("\n")}</table></div>`;
}

/** A page that needs nothing else: no script, font or image is fetched. */
export function page(title: string, parts: readonly string[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
<h1>${escapeHtml(title)}</h1>
${parts.join("\n")}
</html>
`;
}
