// Turns a list of hosts, one a line in files or on standard input, into one static page that checks addresses against it.
// A host does not stand for its subdomains.
// The page sends nothing anywhere, and takes 3.4 bytes a host, or about 2.6 once the server compresses it.
//   node examples/blocklist/build.mjs hosts.txt > blocklist.html
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { RibbonFilter } from "@pds/ribbon";
import { build } from "esbuild";
import { hostOf } from "./host.mjs";

function refuse(message) {
  console.error(message);
  process.exit(1);
}

const files = process.argv.slice(2);
const reading = files.length > 0 ? files.map((file) => readFile(file, "utf8")) : [text(process.stdin)];
const lists = await Promise.all(reading).catch((error) => refuse(error.message));

const hosts = [];
for (const line of lists.join("\n").split(/[\r\n]/)) {
  const entry = line.trim();
  if (entry === "" || entry.startsWith("#")) continue;
  const host = hostOf(entry);
  if (host === undefined) refuse(`Each line must be a host or an address, got ${JSON.stringify(entry)}.`);
  hosts.push(host);
}
if (hosts.length === 0) refuse("The list has no hosts, so its page would block nothing.");
const filter = RibbonFilter.from(hosts, { errorRate: 1e-6 });

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("page.mjs", import.meta.url))],
  bundle: true,
  minify: true,
  format: "esm",
  write: false,
  // Or the checkout's tsconfig.json files would send a package's name to its sources.
  tsconfigRaw: {},
});

// Without autocomplete="off", Back puts the old text into the box and leaves the verdicts as they are.
console.log(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Blocklist</title>
<label for="addresses">Addresses, one a line, to check against ${filter.size} hosts</label><br>
<textarea id="addresses" rows="8" cols="60" autocomplete="off" style="max-width: 95%"></textarea>
<p>Subdomains are not covered: listing ads.example does not block www.ads.example.</p>
<ul id="verdicts" aria-live="polite"></ul>
<script id="filter" type="application/json">${JSON.stringify(filter)}</script>
<script type="module">${outputFiles[0].text}</script>
</html>`);
