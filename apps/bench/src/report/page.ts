// Each function takes text and escapes it. Only `parts` are HTML already.
import type { Chart } from "./static-chart";
import { CHART_WIDTHS, STYLE } from "./style";

type Cells = readonly string[];

/** Rows of a table that belong together, under a title if they have one. */
export interface RowGroup {
  title?: string;
  rows: readonly Cells[];
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function anchorOf(title: string): string {
  return title.toLowerCase().replace(/\W+/g, "-");
}

export function paragraph(text: string): string {
  return `<p>${escapeHtml(text)}</p>`;
}

export function note(text: string): string {
  return `<p class="note">${escapeHtml(text)}</p>`;
}

export function heading(text: string): string {
  return `<h2 id="${anchorOf(text)}">${escapeHtml(text)}</h2>`;
}

export function subheading(text: string): string {
  return `<h3>${escapeHtml(text)}</h3>`;
}

export function list(items: readonly string[]): string {
  return `<ul>${items.map((item) => `<li>${escapeHtml(item)}</li>`).join("\n")}</ul>`;
}

export function facts(values: Record<string, string>): string {
  const pairs = Object.entries(values).map(
    ([name, value]) => `<dt>${escapeHtml(name)}</dt><dd>${escapeHtml(value)}</dd>`,
  );
  return `<dl class="facts">${pairs.join("\n")}</dl>`;
}

/** Links to the headings with these titles. */
export function contents(titles: readonly string[]): string {
  const links = titles.map((title) => `<a href="#${anchorOf(title)}">${escapeHtml(title)}</a>`);
  return `<nav>${links.join(" · ")}</nav>`;
}

export function lead(title: string, parts: readonly string[]): string {
  return `<section class="lead"><h2>${escapeHtml(title)}</h2>${parts.join("\n")}</section>`;
}

export function folded(summary: string, parts: readonly string[]): string {
  return `<details><summary>${escapeHtml(summary)}</summary>${parts.join("\n")}</details>`;
}

/** Drawn at three widths, since a chart that is scaled down has unreadable text. The style shows the widest that fits. */
export function figure(chart: Chart): string {
  return Object.entries(CHART_WIDTHS)
    .map(([name, width]) => `<div class="${name}">${chart(width)}</div>`)
    .join("");
}

function tableRow([name, ...values]: Cells): string {
  return `<tr><th scope="row">${escapeHtml(name)}</th>${values.map((value) => `<td>${escapeHtml(value)}</td>`).join("")}</tr>`;
}

function tableBody({ title, rows }: RowGroup): string {
  const lines = rows.map(tableRow).join("\n");
  if (title === undefined) return `<tbody>${lines}</tbody>`;
  const top = `<tr><th scope="rowgroup" colspan="${rows[0].length}">${escapeHtml(title)}</th></tr>`;
  return `<tbody class="group">${top}\n${lines}</tbody>`;
}

/** Each row is a name and then numbers, which are set to the right. On a phone they go under the name. */
export function numberTable(headings: Cells, groups: readonly RowGroup[]): string {
  const top = headings.map((text) => `<th scope="col">${escapeHtml(text)}</th>`).join("");
  const bodies = groups.map(tableBody).join("\n");
  return `<table class="numbers" style="--figures: ${headings.length - 1}"><thead><tr>${top}</tr></thead>${bodies}</table>`;
}

/** Each row is a name and a result in words. On a phone the result goes under the name. */
export function proseTable(groups: readonly RowGroup[]): string {
  return `<table class="prose">${groups.map(tableBody).join("\n")}</table>`;
}

/** A page that needs nothing else: no script, font or image is fetched. */
export function page(title: string, parts: readonly string[]): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="pds">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
<h1>${escapeHtml(title)}</h1>
${parts.join("\n")}
</html>
`;
}
