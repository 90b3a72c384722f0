import { describe, expect, test } from "vitest";
import { column, lines, read, timeIn } from "./reading";

const AGENT = "Mozilla/5.0 (KHTML, like Gecko)";
const ELB = `203.0.113.9:2817 10.0.0.1:80 0.001 1.250 0.002 404 404 34 366 "GET https://shop.test:443/p?q=1 HTTP/1.1" "${AGENT}"`;
const HAPROXY =
  "203.0.113.9:33317 [10/Nov/2026:00:30:00.655] www~ app/s1 10/0/30/69/109 404 366 - - ---- 1/1/1/1/0 0/0";
const LINES = {
  alb: `https 2026-11-10T00:30:00.186641Z app/shop/50dc ${ELB} AES128 TLSv1.2 arn:aws:x "Root=1-5" "shop.test" "arn:aws:y" 1 2026-11-10T00:29:59.364000Z "authenticate,forward" "-" "-" "10.0.0.1:80" "404" "-" "-" TID_1 "-" "-" "-"`,
  elb: `2026-11-10T00:30:00.186641Z shop ${ELB} AES128 TLSv1.2`,
  s3: `79a5 files [10/Nov/2026:00:30:00 +0000] 203.0.113.9 - 3E57 REST.GET.OBJECT p "GET /p?q=1 HTTP/1.1" 404 NoSuchKey 366 - 7 - "-" "${AGENT}" - s9l= SigV4 AES128 AuthHeader shop.test TLSV1.2 - - us-east-1`,
  haproxy: `${HAPROXY} {shop.test|${AGENT}} {} "GET /p?q=1 HTTP/1.1"`,
  envoy: `[2026-11-10T00:30:00.310Z] "GET /p?q=1 HTTP/2" 404 - 154 366 226 100 "203.0.113.9,10.0.0.7" "${AGENT}" "cc21" "shop.test" "10.0.2.1:80"`,
};
const OWN = {
  alb: {
    duration: "1.250",
    host: "shop.test",
    agent: AGENT,
    actions_executed: "authenticate,forward",
    conn_trace_id: "TID_1",
  },
  elb: { duration: "1.250", host: "shop.test", agent: AGENT, ssl_protocol: "TLSv1.2" },
  s3: { duration: "7", host: "shop.test", agent: AGENT, operation: "REST.GET.OBJECT", error_code: "NoSuchKey" },
  haproxy: { duration: "109", backend: "app", server: "s1", time_response: "69", queues: "0/0" },
  envoy: { duration: "226", host: "shop.test", agent: AGENT, upstream_service_time: "100" },
};

describe.each(Object.entries(LINES))("%s", (name, line) => {
  const values = {
    ip: "203.0.113.9",
    method: "GET",
    path: "/p",
    query: "q=1",
    status: "404",
    bytes: "366",
    ...OWN[name],
  };

  test.each([{}, { format: "log" }, { logFormat: name }] as const)("has its columns with %j", async (options) => {
    const text = lines(line, `Nov 10 00:30:00 edge app[71]: ${line}`, `web-1  | ${line}`);
    for (const [wanted, value] of Object.entries(values)) {
      expect(await column(text, wanted, options), wanted).toEqual([[value, value, value], []]);
    }
    expect((await read(line, { column: ["ip"], ...options }, timeIn())).times).toEqual(["2026-11-10T00:30:00.000Z"]);
  });

  test.each(["2001:db8::7", "2001:db8:1:2:3:4:5:6"])("has the client %s", async (client) => {
    expect(await column(line.replace("203.0.113.9", client), "ip")).toEqual([[client], []]);
  });

  test("is a table's cell under a header", async () => {
    expect(await column(lines("id\tline", `1\t${line}`, `2\t${line}`), "id")).toEqual([["1", "2"], []]);
  });
});

test("a line of an older version ends sooner", async () => {
  const old = `2026-11-10T00:30:00.186641Z shop ${ELB}`;
  expect(await column(lines(old, `${old} AES128`), "agent")).toEqual([[AGENT, AGENT], []]);
  expect(await column(`${HAPROXY} "GET /p HTTP/1.1"`, "path")).toEqual([["/p"], []]);
});

test("a step that did not take place has no duration, and S3's dash is 0 bytes", async () => {
  const unanswered = LINES.alb.replace("10.0.0.1:80 0.001 1.250 0.002 404 404", "- -1 -1 -1 503 -");
  expect(await column(lines(LINES.alb, unanswered), "duration")).toEqual([
    ["1.250"],
    [expect.stringMatching(/skipped 1 row/)],
  ]);
  expect(await column(LINES.s3.replace(" 366 ", " - "), "bytes")).toEqual([["0"], []]);
});

test("S3's bare dashes and doubled quotes shift no field", async () => {
  const copied = LINES.s3.replace('"GET /p?q=1 HTTP/1.1"', "-").replace(`"-" "${AGENT}"`, "- -");
  const doubled = LINES.s3.replace(`"-" "${AGENT}"`, `""https://shop.test/"" ""${AGENT}""`);
  const text = lines(copied, doubled);
  expect(await column(text, "status")).toEqual([["404", "404"], []]);
  expect(await column(text, "host")).toEqual([["shop.test", "shop.test"], []]);
  expect((await column(text, "agent"))[0]).toEqual([AGENT]);
});

test("HAProxy's notices are skipped, and a proxy before it is refused", async () => {
  const notice = "Nov 10 00:29:00 edge haproxy[71]: Proxy www started.";
  const [clients, warnings] = await column(lines(notice, notice, LINES.haproxy), "ip");
  expect([clients, warnings]).toEqual([["203.0.113.9"], [expect.stringMatching(/skipped 2 rows/)]]);
  const forwarded = `${HAPROXY} {shop.test|198.51.100.7, 10.0.0.7} "GET /p HTTP/1.1"`;
  await expect(column(forwarded, "ip")).rejects.toThrow(/proxy.*x_forwarded_for/);
  expect(await column(forwarded, "x_forwarded_for")).toEqual([["198.51.100.7"], []]);
});

test.each([
  '[10/Nov/2026:00:30:00 +0000] - 200 200 - GET https shop.test "/a" [Client 203.0.113.9] [Length 90]',
  '[2026-11-10T00:30:00.409Z] "GET /a HTTP/1.1" 418 - via_upstream - "-" 0 135 4 4 "-" "curl" "id" "shop.test"',
  "2026-11-10 00:30:00,123 INFO user ann signed in",
  "Nov 10 00:30:00 edge sshd[7]: Accepted publickey for ann",
  "web-1  | 2026/11/10 00:30:00 [error] 7#7: no such file, client: ::1",
  "1794270600.450 917 203.0.113.9 TCP_MISS/200 507 GET http://shop.test/",
])("%s looks like a log, and is not taken for a table", async (line) => {
  for (const name of ["ip", "1"]) await expect(column(lines(line, line), name)).rejects.toThrow(/:1: .*--log-format/);
  expect((await column(lines(line, line), "1", { delimiter: "\t" }))[0]).toEqual([line, line]);
});

test.each([
  "2026-11-10 00:30:00,ann,signed in at last",
  "2026-11-10 00:30:00 +0000 UTC m=+0.1,ann",
  "Tue Nov 10 2026 00:30:00 GMT+0000 (Coordinated Universal Time),ann",
  "Tue Nov 10 00:30:00 UTC 2026;ann",
])("%s is a table's row", async (line) => {
  expect((await column(lines(line, line.replace("ann", "bob")), "2"))[0]).toEqual(["ann", "bob"]);
});
