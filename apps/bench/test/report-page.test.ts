import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { murmur64a } from "@pds/hash";
import { describeUnless } from "@pds/testing/live";
import { mostHits } from "@pds/testing/random";
import { scratchFiles } from "@pds/testing/scratch";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { compareGenerated } from "../src/compare/generated";
import { comparisonReport } from "../src/report/comparison";

const file = scratchFiles();
const program = process.env.CHROMIUM || "chromium";
const folders = [...process.env.PATH.split(delimiter), "."];
const executablePath = folders.map((folder) => resolve(folder, program)).find(existsSync);
const problem = spawnSync(program, ["--version"]).status !== 0 && "Install Chromium, or name it in CHROMIUM";

/** Computed sizes take no time. They are given the figures of measured rows, as wide as those get. */
async function wideRows() {
  const sizes = await Promise.all([2e7, 5e7, 1e8].map((visitors) => compareGenerated(visitors, murmur64a(), {})));
  return sizes
    .flat()
    .map((row) => ({ ...row, computed: false, savedBytes: 88.8e6, answer: 10_000_000, milliseconds: 0.0888 }));
}

describeUnless(problem, "the report in Chromium", () => {
  let browser;
  let page;
  let url;
  const faults = [];
  beforeAll(async () => {
    const report = comparisonReport(await wideRows(), { hasher: "murmur64a", machine: "2 cores" });
    url = pathToFileURL(file(report, "report.html")).href;
    browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
    // One tab for all the tests, since opening one takes longer than most of them.
    page = await browser.newPage({ offline: true });
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  });
  afterAll(() => browser?.close());

  /** The test fails if the page throws, or fetches anything. */
  async function open(width = 1280) {
    onTestFinished(() => expect(faults.splice(0)).toEqual([]));
    await page.setViewportSize({ width, height: 900 });
    await page.goto(url);
  }

  async function type(items, errorRate, keyLength = "36") {
    await page.getByLabel("Number of items").fill(items);
    await page.getByLabel("Error rate", { exact: true }).fill(errorRate);
    await page.getByLabel("Key length").fill(keyLength);
  }

  const offer = (name) => page.locator("#estimates li", { has: page.getByText(name, { exact: true }) });

  test("50M at 0.1% is a Bloom filter of 89.9 MB", async () => {
    await open();
    await type("50M", "0.1%");
    expect(await offer("Bloom filter").locator("strong").innerText()).toBe("89.9 MB");
    expect(await offer("Bloom filter").locator("code").innerText()).toBe(
      "new BloomFilter({ capacity: 50_000_000, errorRate: 0.001 })",
    );
    expect(await page.innerText("#plan")).toMatch(/718,\d{3},\d{3} bits, 14.4 for each item, and 10 hashes/);
    expect(await page.textContent("#overfill svg")).toMatch(/50M.*200M.*0\.1%.*5\.7\d%/s);

    const setSize = () => offer("Set").locator("strong").innerText();
    expect(await setSize()).toBe("3.81 GB");
    await type("50M", "0.1%", "8");
    expect(await setSize()).toBe("2.21 GB");

    await type("12.5M", "0.1%");
    expect(await page.textContent("#overfill svg")).toMatch(/12\.5M.*25M.*37\.5M/s);
  });

  test.each([
    ["items", ["<img src=x>", "1%"], /whole number/],
    ["items", ["0", "1%"], /from 1 to/],
    ["errorRate", ["1M", "5"], /write 5%/],
    ["errorRate", ["1M", ""], /Write a rate/],
    ["keyLength", ["1M", "1%", "-3"], /whole number/],
  ])("a bad entry for %s, in %j, gets a message beside it until it is mended", async (id, entries, message) => {
    await open();
    await type(...entries);
    expect(await page.innerText(`#${id} + .message`)).toMatch(message);
    expect(await page.locator("[aria-invalid=true]").count()).toBe(1);
    expect(await page.isVisible("#answers")).toBe(false);
    await type("1M", "1%");
    expect(await page.locator(".message").allInnerTexts()).toEqual(["", "", ""]);
    expect(await page.isVisible("#answers")).toBe(true);
  });

  test("a size that no filter holds says why, and still sizes the others", async () => {
    await open();
    await type("100B", "1%");
    expect(await offer("Bloom filter").innerText()).toMatch(/the limit is 2 GiB/);
    expect(await offer("Set").innerText()).toMatch(/7.6 TB/);
    expect(await page.isVisible("#fill")).toBe(false);
  });

  test("the button fills a real filter, whose result goes when the size changes", async () => {
    await open();
    await type("50M", "0.1%");
    await page.getByRole("button", { name: "Fill a real filter with 2,000,000 items" }).click();
    const result = await page.getByText(/^Measured .*, planned 0.1%/).innerText({ timeout: 120_000 });
    const [mistakes, queries] = /mistook (\S+) of (\S+)/
      .exec(result)
      .slice(1)
      .map((count) => Number(count.replaceAll(",", "")));
    const [expected, most] = [queries * 0.001, mostHits(queries, 0.001)];
    expect(Math.abs(mistakes - expected)).toBeLessThan(most - expected);
    await type("1M", "1%");
    expect(await page.innerText("#trial")).toBe("");
  });

  test.each([1280, 620, 360])("at %d px nothing overflows, shrinks or runs together", async (width) => {
    await open(width);
    await type("50M", "0.1%");
    const layout = await page.evaluate(() => {
      const charts = [...document.querySelectorAll("svg")].filter((svg) => svg.clientWidth > 0);
      const textBox = (cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getBoundingClientRect();
      };
      const cells = [...document.querySelectorAll(".numbers td + td")];
      return {
        width: document.documentElement.scrollWidth,
        scales: charts.map((svg) => svg.clientWidth / svg.viewBox.baseVal.width),
        gaps: cells.map((cell) => textBox(cell).left - textBox(cell.previousElementSibling).right),
      };
    });
    expect(layout.width).toBe(width);
    expect(layout.scales).toEqual([1, 1, 1]);
    expect(layout.gaps).toHaveLength(24 * 4);
    expect(Math.min(...layout.gaps)).toBeGreaterThan(7);
  });
});
