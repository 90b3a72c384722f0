// The calculator's markup. Its script is ../calculator/browser.ts, which finds these elements by their ids.
import { createRequire } from "node:module";
import { buildSync } from "esbuild";
import { formatCount, formatPlannedRate } from "../printing/units";
import { FILTER_METHOD, SET_METHOD } from "../sizing/estimates";
import type { Size } from "../sizing/size";
import { escapeHtml, note, paragraph, subheading } from "./page";

function field(id: keyof Size, label: string, value: string): string {
  return `<div><label for="${id}">${escapeHtml(label)}</label>
<input id="${id}" value="${escapeHtml(value)}" autocomplete="off" spellcheck="false" aria-describedby="${id}-message">
<p id="${id}-message" class="message" aria-live="polite"></p></div>`;
}

/** The script and the libraries that it runs, bundled from their sources. esbuild escapes whatever would end the element. */
function script(): string {
  const { outputFiles } = buildSync({
    entryPoints: [createRequire(import.meta.url).resolve("@pds/bench/calculator")],
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    write: false,
  });
  return `<script type="module">${outputFiles[0].text}</script>`;
}

/** It opens at `size`. */
export function calculatorParts({ items, errorRate, keyLength }: Size): string[] {
  return [
    `<noscript>${paragraph("The calculator needs JavaScript.")}</noscript>`,
    '<div class="fields">',
    field("items", "Number of items", formatCount(items)),
    field("errorRate", "Error rate", formatPlannedRate(errorRate)),
    field("keyLength", "Key length in bytes", formatCount(keyLength)),
    "</div>",
    '<div id="answers" hidden>',
    '<ul id="estimates" class="estimates"></ul>',
    note(`Only the Set depends on the key length. ${SET_METHOD} ${FILTER_METHOD}`),
    '<div id="bloom">',
    subheading("The Bloom filter"),
    '<p id="plan"></p>',
    '<div id="overfill"></div>',
    '<button id="fill" type="button"></button>',
    '<p id="trial" aria-live="polite"></p>',
    "</div>",
    "</div>",
    script(),
  ];
}
