import { icon, script, style } from "./page.built";
import { errorResponse, textResponse } from "./responses";

/** A name has its file's hash in it, so a browser may keep the file for good. */
const NAMES = {
  script: `script-${script.version}.js`,
  style: `style-${style.version}.css`,
  icon: `icon-${icon.version}.svg`,
};

function asHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** It reads nothing from the store, so it draws at once whatever state that is in. */
export function pageResponse(title: string): Response {
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>${asHtml(title)}</title>
<link rel="icon" href="?file=${NAMES.icon}">
<link rel="stylesheet" href="?file=${NAMES.style}">
<script type="module" src="?file=${NAMES.script}"></script>
<body data-title="${asHtml(title)}">
<noscript>This page needs JavaScript. <code>pds query</code> prints the same figures.</noscript>
</body>
</html>
`;
  return textResponse(html, "text/html");
}

export function fileResponse(name: string): Response {
  const headers = { "cache-control": "private, max-age=31536000, immutable" };
  if (name === NAMES.script) return textResponse(script.text, "text/javascript", headers);
  if (name === NAMES.style) return textResponse(style.text, "text/css", headers);
  if (name === NAMES.icon) return textResponse(icon.text, "image/svg+xml", headers);
  return errorResponse(404, "There is no such file.");
}
