import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describeUnless } from "@pds/testing/live";
import { scratchFiles } from "@pds/testing/scratch";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { hostOf } from "../blocklist/host.mjs";
import { pathOf, run } from "./run";

const CHROMIUM = process.env.CHROMIUM || "chromium";
const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Chromium will not start as root with its sandbox on.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const file = scratchFiles();
const hosts = Array.from({ length: 20_000 }, (_, i) => `ads-${i}.example`);

test("the blocklist's page grows by 3.4 bytes a host", () => {
  const growth = run("blocklist/build", hosts.join("\n")).length - run("blocklist/build", hosts[0]).length;
  expect(growth / hosts.length).toBeCloseTo(3.4, 1);
});

test("a line that is no host is refused, and no page is written", () => {
  const built = spawnSync(process.execPath, [pathOf("blocklist/build")], { input: "a.example\n0.0.0.0 b.example\n" });
  expect([built.status, `${built.stdout}`]).toEqual([1, ""]);
  expect(`${built.stderr}`).toMatch(/"0.0.0.0 b.example"/);
});

test("the list may be a file, and one that is missing or has no hosts is refused", () => {
  const buildFrom = (path) => spawnSync(process.execPath, [pathOf("blocklist/build"), path], { encoding: "utf8" });
  const [list, empty] = [file(), file()];
  writeFileSync(list, "\ufeffa.example\r\nb.example");
  writeFileSync(empty, "# Nothing yet\n");
  expect(buildFrom(list).stdout).toMatch(/name="viewport".*against 2 hosts.*Subdomains are not covered/s);
  expect(buildFrom(empty)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(/no hosts/) });
  expect(buildFrom(file())).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(/no such file/) });
});

test("a pattern or a row of hosts is no host, since it would block nothing", () => {
  const lines = ["*.ads.example", ".ads.example", "a.example,b.example", '"ads.example"', "address=/ads.example/"];
  expect(lines.filter(hostOf)).toEqual([]);
});

test("an address has the host that a browser would visit", () => {
  const addresses = ["http:/a.example", "https:\\\\a.example", "a.example:8080/x", "_x.a.example", "[::1]", "0x7f.1"];
  expect(addresses.map(hostOf)).toEqual(["a.example", "a.example", "a.example", "_x.a.example", "[::1]", "127.0.0.1"]);
});

const problem = spawnSync(CHROMIUM, ["--version"]).status !== 0 && "Install Chromium, or name it in CHROMIUM";

describeUnless(problem, "the blocklist in Chromium", () => {
  test("it answers from one file, and addresses stay text", async () => {
    const page = run("blocklist/build", ["# Hosts", "", "Bücher.example", ...hosts, ...hosts].join("\r\n"));
    const requested = [];
    const server = createServer((request, response) => {
      requested.push(request.url);
      response.writeHead(200, { "content-type": "text/html" }).end(page);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");

    const verdicts = {
      ...Object.fromEntries(hosts.slice(0, 100).map((host) => [host, "blocked"])),
      ...Object.fromEntries(hosts.slice(0, 100).map((host) => [`no-${host}`, "not listed"])),
      "https://ADS-19999.example.:8443/banner": "blocked",
      "xn--bcher-kva.example": "blocked",
      "bücher.example/neu": "blocked",
      "<b>not one</b>": "not an address",
    };
    const checks = new URLSearchParams(Object.keys(verdicts).map((address) => ["check", address]));
    const url = `http://127.0.0.1:${server.address().port}/blocklist.html#${checks}`;
    const args = [...FLAGS, `--user-data-dir=${file()}`, "--dump-dom", url];
    const { stdout } = await promisify(execFile)(CHROMIUM, args, { timeout: 120_000 });

    const shown = Array.from(stdout.matchAll(/<li>([^<]*)<\/li>/g), ([, html]) => html);
    const asHtml = (text) => text.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    expect(shown).toEqual(Object.entries(verdicts).map(([address, verdict]) => asHtml(`${address}: ${verdict}`)));
    expect(stdout).toContain("against 20001 hosts");
    expect(requested.filter((path) => path !== "/favicon.ico")).toEqual(["/blocklist.html"]);
  });

  test("its verdicts follow the link, and match the box after Back", async () => {
    const url = pathToFileURL(file(run("blocklist/build", "a.example"), "blocklist.html"));
    const executablePath = `${spawnSync("which", [CHROMIUM]).stdout}`.trim();
    const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ offline: true });
    const shown = () =>
      expect.poll(async () => [await page.inputValue("textarea"), await page.innerText("ul")], { timeout: 20_000 });
    await page.goto(`${url}#check=a.example`);
    await page.goto(`${url}#check=b.example`);
    await shown().toEqual(["b.example", "b.example: not listed"]);
    await page.goBack();
    await shown().toEqual(["a.example", "a.example: blocked"]);
    await page.fill("textarea", "c.example");
    await page.goto("about:blank");
    await page.goBack();
    await shown().toEqual(["a.example", "a.example: blocked"]);
  });
});
