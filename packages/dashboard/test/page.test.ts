import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { serve } from "@hono/node-server";
import { SumCounter } from "@pds/analytics";
import { memoryStore } from "@pds/storage";
import { describeUnless } from "@pds/testing/live";
import { forwarding } from "@pds/testing/stores";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { dashboard } from "../src";
import { HOSTILE, NEWS, shop } from "./shop";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => resolve(folder, process.env.CHROMIUM || "chromium"))
  .find(existsSync);

const MOUNT = "/admin/stats";
const PATIENCE = { timeout: 30_000, interval: 25 };

describeUnless(!executablePath && "Install Chromium, or name it in CHROMIUM", "the page in Chromium", () => {
  let browser;
  let counters;
  beforeAll(async () => {
    counters = await shop();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  /** The handler is under one exact path. Any request elsewhere, dialog, script error or breach of the policy fails the test. */
  async function open(query, { store = counters.store, title = "Shop", ...pageOptions } = {}) {
    const handler = dashboard(store, { title });
    const fetch = (request) =>
      new URL(request.url).pathname === MOUNT ? handler(request) : new Response("", { status: 404 });
    const server = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
    await once(server, "listening");
    const address = `http://127.0.0.1:${server.address().port}${MOUNT}`;
    const page = await browser.newPage({ timezoneId: "America/Los_Angeles", reducedMotion: "reduce", ...pageOptions });
    const faults = [];
    page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("console", (message) => /Failed to load resource/.test(message.text()) || faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      server.close();
      server.closeAllConnections();
      expect(faults).toEqual([]);
    });
    await page.clock.install();
    await page.goto(`${address}${query}`);
    const texts = (selector) => expect.poll(() => page.locator(selector).allTextContents(), PATIENCE);
    return { page, texts, chosen: () => Object.fromEntries(new URL(page.url()).searchParams) };
  }

  test("it opens on visitors and the days that have data, and choosing a key charts it", async () => {
    const { page, texts, chosen } = await open("");
    await texts(".value").toEqual(["≈10", "≈10", "≈10", "≈10"]);
    await texts(".comparison b, .facts span").toEqual([
      "Unique visitors",
      "Time zone Asia/Shanghai",
      "1 May – 10 May 2015",
    ]);
    await texts(".legend button").toEqual(["Visitors", "Weekly actives", "Monthly actives"]);
    await texts(".keys tbody tr").toEqual(["/≈10", "/新闻≈1"]);
    await page.getByRole("link", { name: "/新闻" }).click();
    await texts(".value").toEqual(["≈1", "≈1", "≈1", "≈1"]);
    expect(chosen()).toEqual({ counter: "uv", key: NEWS });
    await page.reload();
    await texts(".chip").toEqual(["/新闻"]);
    await page.goBack();
    await texts(".value").toEqual(["≈10", "≈10", "≈10", "≈10"]);
  });

  test("the range and period are chosen by keyboard, which also reads the chart, and the CSV has the same figures", async () => {
    const { page, texts, chosen } = await open("?counter=views");
    await texts(".value").toEqual(["65", "6.5", "11"]);
    await page.getByLabel("From", { exact: true }).fill("2015-05-06");
    await texts(".tile:first-child dd").toEqual(["45", "↑ 125% from 20"]);
    await page.locator("canvas").press("End");
    await page.keyboard.press("ArrowLeft");
    await texts(".plot p").toEqual(["Sat 9 May 2015. Total: 10"]);
    await page.getByRole("link", { name: "Week" }).press("Enter");
    await page.getByRole("button", { name: "Table" }).press("Enter");
    await texts(".periods tbody tr > *").toEqual(["Week 19, 2015", "45"]);
    expect(chosen()).toEqual({ counter: "views", from: "2015-05-06", to: "2015-05-10", per: "week" });
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByLabel("Download the chart").press("Enter"),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe("\ufeffperiod,sum\r\n2015-W19,45\r\n");
  });

  test("percentiles, a top list and audiences each have their figures, and fit 360 px in the dark", async () => {
    const { page, texts } = await open("?counter=latency&key=/", {
      viewport: { width: 360, height: 640 },
      colorScheme: "dark",
    });
    const expectFits = async () => expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await texts(".tile dt").toEqual(["p50", "p95", "p99", "Count"]);
    await texts(".value").toEqual(["≈40.2", "≈90.7", "≈100", "55"]);
    await page.getByRole("link", { name: "Count" }).click();
    await texts(".name").toEqual(["/", "/新闻"]);
    await expectFits();
    await page.getByRole("link", { name: "terms" }).click();
    await texts(".items tbody tr").toEqual(["/55", "/新闻10"]);
    await page.getByLabel("Search items").fill("新");
    await texts(".name").toEqual(["/新闻"]);
    await page.getByRole("link", { name: "/新闻" }).click();
    await texts(".value").toEqual(["≈10", "≈1", "≈1"]);
    await expectFits();
    await page.getByRole("link", { name: "audiences" }).click();
    await texts(".trend h2, .keys tbody tr").toEqual(["Visitors by hour", "/≈10", "/新闻≈1"]);
    await expectFits();
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(15, 18, 23)");
  });

  test("hostile names stay text, and each can be chosen", async () => {
    const title = '</title><script>alert(1)</script>"';
    const { page, texts } = await open("?counter=<b>odd</b>", { title });
    const names = HOSTILE.map((name) => name || "(empty)");
    await texts(".name").toEqual(names);
    await texts(".brand, h1").toEqual([title, "<b>odd</b>"]);
    for (const [i, name] of names.entries()) {
      await page.locator(".name a").nth(i).click();
      await texts(".chip, .tile:first-child .value").toEqual([name, `${100 - i}`]);
    }
  });

  test("an empty store says how to add data, and then its minutes fill in by themselves as far as they are kept", async () => {
    const store = memoryStore();
    const { page, texts } = await open("?range=60m", { store });
    await texts("h1").toEqual(["Nothing has been counted yet"]);
    await texts("pre").toContainEqual(expect.stringContaining("pds import"));
    const hits = new SumCounter({ store, prefix: "hits", per: "minute", retain: "30m" });
    for (const total of ["1", "2"]) {
      hits.add("/");
      await hits.flush();
      const afterRefresh = () => page.clock.fastForward(10_000).then(() => page.locator(".value").allTextContents());
      await expect.poll(afterRefresh, { ...PATIENCE, interval: 500 }).toContain(total);
    }
    await texts(".notice").toEqual([expect.stringContaining("keeps these figures for 30 minutes")]);
  });

  test("it draws while the store is slow, says when it is down, and comes back with it", async () => {
    let fail;
    let outage = new Promise((_, reject) => {
      fail = reject;
    });
    outage.catch(() => {});
    const read = async (keys) => (keys[0].startsWith("views:") && (await outage)) || counters.store.read(keys);
    const { page, texts } = await open("?counter=views", { store: { ...forwarding(counters.store), read } });
    await texts("h1, .tile[aria-busy=true]:first-child dt").toEqual(["views", "Total"]);
    fail(new Error("Connection <b>refused</b>"));
    await texts("[role=alert] :is(h2, pre)").toEqual(["The store cannot be read", "Connection <b>refused</b>"]);
    outage = undefined;
    await page.clock.fastForward(10_000);
    await texts(".value").toEqual(["65", "6.5", "11"]);
  });
});
