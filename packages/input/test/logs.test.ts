import { describe, expect, test } from "vitest";
import { column, lines, read, timeIn } from "./reading";

const TIME = "[09/Nov/2026:23:30:00 -0100]";
const REST = `${TIME} "GET /p?q=1 HTTP/1.1" 404 12 "http://r.test/" "An \\"agent\\""`;
const INSTANT = "2026-11-10T00:30:00.000Z";
const COMBINED = '%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"';
const VALUES = {
  ip: "203.0.113.9",
  time: TIME.slice(1, -1),
  method: "GET",
  path: "/p",
  url: "/p?q=1",
  query: "q=1",
  protocol: "HTTP/1.1",
  status: "404",
  bytes: "12",
  referer: "http://r.test/",
  agent: 'An \\"agent\\"',
};

async function expectValues(text, values, options = {}) {
  for (const [name, value] of Object.entries(values))
    expect(await column(text, name, options), name).toEqual([[value], []]);
}

describe("without --log-format", () => {
  test.each([
    "203.0.113.9 - -",
    "shop.test:443 203.0.113.9 - -",
    "10.0.0.2:80 203.0.113.9 - -",
    "203.0.113.9 bad.cafe - -",
    "203.0.113.9, 10.0.0.2,10.0.0.3 - -",
    "unknown, 203.0.113.9 - -",
    "203.0.113.9 - Ida [2x] Ek",
    "proxy_1  | 203.0.113.9 - -",
    "[pod/shop-1/nginx] 2026-11-10T00:30:00.5Z 203.0.113.9 - -",
    "[2026-11-10T00:30:00Z] 203.0.113.9 - -",
    "Nov  9 23:30:00 edge nginx[5]: 203.0.113.9 - -",
    "\x1b[36mproxy |\x1b[0m 203.0.113.9 - -",
    "\0\x00203.0.113.9 - -",
  ])("%j has its client and every other column", (start) => expectValues(`${start} ${REST}\n`, VALUES));

  test("the client may be a name, or IPv6", async () => {
    const text = lines(`a.test - - ${REST}`, `b.test - Ida Ek ${REST}`, `app | 2001:db8::7 - - ${REST}`);
    expect(await column(text, "ip")).toEqual([["a.test", "b.test", "2001:db8::7"], []]);
  });

  test.each(["GET /a HTTP/1.1", "GET /a b HTTP/1.1", 'GET /a\\"?b', "GET /é?", "GET /a HTTP/1.1 x", "PUT /a", "GET /"])(
    "the fast path and the plain one agree on %j",
    async (request) => {
      const line = (user) => `::1 - ${user} ${TIME} "${request}" 200 1\n`;
      expect(await column(line("-"), "path")).toEqual(await column(line("ida"), "path"));
    },
  );

  test("after a site with its port, the client may be a name", () =>
    expectValues(`shop.test:443 a.test - ida ${REST}`, {
      host: "shop.test:443",
      ip: "a.test",
      user: "ida",
      path: "/p",
    }));

  test("a dash is no value, and NULs between lines are skipped", async () => {
    const text = `::1 - - ${REST}\n- - - ${REST}\n${"\0".repeat(9000)}::2 - - ${REST}\n\0\0`;
    expect(await column(text, "ip")).toEqual([["::1", "::2"], [expect.stringMatching(/skipped 1 row .*in:2/)]]);
  });

  test("a proxy's address is not counted in silence", async () => {
    await expect(column(`203.0.113.9:51234 10.0.0.2 - - ${REST}`, "ip")).rejects.toThrow(/both .*--log-format/);
    const text = lines(`10.0.0.2 - - ${REST} "-"`, `10.0.0.2 - - ${REST} "203.0.113.9, 10.0.0.7"`);
    expect((await column(text, "ip"))[1]).toEqual([expect.stringMatching(/^in:2: .*"203.0.113.9".*--log-format/)]);
  });

  test.each([
    ["10.0.0.2 - -", " 203.0.113.9", /"10.0.0.2".*proxy.*"203.0.113.9"/],
    ["10.0.0.2 - -", ' "203.0.113.9" 0.003', /proxy.*"203.0.113.9"/],
    ["10.0.0.2 - -", " rt=0.1 xff=203.0.113.9, 10.0.0.7", /proxy.*"203.0.113.9"/],
    ["web-1  | 172.18.0.1 - -", ' "203.0.113.9"', /proxy.*"203.0.113.9"/],
    ["::1 - -", ' "203.0.113.9"', /proxy.*"203.0.113.9"/],
    ["::ffff:10.0.0.2 - -", ' "203.0.113.9"', /proxy.*"203.0.113.9"/],
    ["Nov  9 23:30:00 10.0.0.2 nginx: a.test - -", "", /server.*"a.test"/],
    ["203.0.113.9:51234 - -", "", /with its port/],
    ["[2001:db8::7]:51234 - -", "", /with its port/],
    ["access.log.1:203.0.113.9 - -", "", /file name/],
  ])("the client of %j with %j at the end is doubted", async (start, end, message) => {
    const [, warnings] = await column(`${start} ${REST}${end}\n`, "ip");
    expect(warnings).toEqual([expect.stringMatching(message)]);
    expect(warnings[0]).toMatch(/^in:1: .*--log-format/);
  });

  test("an upstream's address, or the client's own, raises no doubt", () =>
    expectValues(`10.0.0.2 - - ${REST} 10.0.0.7 10.0.0.8:8080 "10.0.0.2"\n`, { ip: "10.0.0.2" }));

  test("NULs that cut a line off do not hide the row after them", async () => {
    const [cut, whole] = [`::1 - - ${REST.slice(0, 40)}`, `::2 - - ${REST}`];
    expect(await read(lines(`${cut}${"\0".repeat(50)}${whole}\0\0\0\0`, "junk"), { column: ["ip"] })).toMatchObject({
      keys: ["::1", "::2"],
      printed: lines(cut, whole),
      warnings: [expect.stringMatching(/skipped 1 row .*in:2/)],
    });
  });

  test("two addresses are an error, unless the second is where a user's name goes", async () => {
    const balanced = lines(`::1 - - ${REST}`, `203.0.113.9 10.0.0.2 - - ${REST}`);
    await expect(column(balanced, "ip")).rejects.toThrow(/:2: both "203.0.113.9" and "10.0.0.2".*--log-format/);
    expect(await column(balanced, "path")).toEqual([["/p", "/p"], []]);
    expect(await column(`::1 - 10.0.0.2 ${REST}\n`, "ip")).toEqual([
      ["::1"],
      [expect.stringMatching(/^in:1: .*--log-format/)],
    ]);
  });

  test.each([`shop.test a.test - - ${REST}`, `owner ${TIME} 203.0.113.9 - GET`, "no log at all"])(
    "no row of %j has a client, which is an error",
    (line) => expect(column(line, "ip", { format: "log" })).rejects.toThrow(/:1: .*no row has "ip".*--log-format/),
  );
});

describe("--log-format", () => {
  const NGINX = [
    '$remote_addr - $remote_user [$time_local] "$request" ',
    '$status $body_bytes_sent "$http_referer" "$http_user_agent"',
  ];
  test.each([
    COMBINED,
    "combined",
    `LogFormat "${COMBINED.replaceAll('"', '\\"')}" combined`,
    COMBINED.replaceAll('"', '\\"'),
    NGINX.join(""),
    `log_format main escape=default '${NGINX[0]}'\n    '${NGINX[1]}';`,
    `'${NGINX[0]}' '${NGINX[1]}'`,
  ])("%s gives the usual columns", (logFormat) =>
    expectValues(`203.0.113.9 - Ida [2x] ${REST}\n`, VALUES, { logFormat }),
  );

  test("variables and headers are columns, and a list of proxies gives its client", async () => {
    const client = "203.0.113.9";
    const names = { "X-Forwarded-For": client, http_x_forwarded_for: client, 1: client, ip: "10.0.0.2", "%D": "77" };
    const logFormat = `%{X-Forwarded-For}i ${COMBINED} %D`;
    await expectValues(`${client}, 10.0.0.7 10.0.0.2 - - ${REST} 77\n`, names, { logFormat });
  });

  test.each([
    ["$time_iso8601|$remote_addr|$request_uri", "2026-11-10T01:30:00+01:00|::1|/p?q"],
    ["$msec $remote_addr:$remote_port $scheme://$host$uri$is_args$args", "1794270600.123 ::1:80 https://a.test/p?q"],
    ["$time_local $request $remote_addr", "10/Nov/2026:00:30:00 +0000 GET /p HTTP/1.1 ::1"],
    ["%a\\t%{%Y-%m-%d %T}t\\t%U%q", "::1\t2026-11-10 00:30:00\t/p?q"],
    ["[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %h %U", "[10/Nov/2026 02:30:00.123 +0200] ::1 /p"],
    ['{"t":"$time_iso8601","a":"$remote_addr","u":"$uri"}', '{"t":"2026-11-10T00:30:00Z","a":"::1","u":"/p"}'],
    ["$a $b $c $d nginx: $remote_addr [$time_local] $uri", `Nov  9 23:30:00 10.0.0.2 nginx: ::1 ${TIME} /p`],
  ])("%s is read", async (logFormat, line) => {
    const result = await read(line, { logFormat, column: ["ip", "path"] }, timeIn());
    expect(result).toMatchObject({ keys: ["::1\t/p"], times: [INSTANT], warnings: [] });
  });

  test("a client's port is no part of it", async () => {
    const text = lines("203.0.113.9:51234, 10.0.0.7", "[2001:db8::7]:443", "2001:db8::7:443");
    const [clients] = await column(text, "ip", { logFormat: "$http_x_forwarded_for" });
    expect(clients).toEqual(["203.0.113.9", "2001:db8::7", "2001:db8::7:443"]);
  });

  test("--header is refused, and not ignored", () =>
    expect(column("ip\n::1\n", "ip", { logFormat: "%h", header: true })).rejects.toThrow(/--header is for tables/));

  test("a line that is cut off counts, and one that does not fit is warned of", async () => {
    const options = { logFormat: COMBINED };
    expect(await column(`::1 - - ${REST.slice(0, -9)}`, "ip", options)).toEqual([["::1"], []]);
    const [values, warnings] = await column(
      lines(`::1 - - ${REST} "more"`, `web | ::2 - - ${REST}`, "a b c d"),
      "ip",
      options,
    );
    expect([values, warnings]).toEqual([
      ["::1"],
      [expect.stringMatching(/^in:1: .*--log-format/), expect.stringMatching(/skipped 2/)],
    ]);
  });

  test.each([
    [" -  [] ", "ip", /single quotes/],
    [COMBINED, "cookie", /no column "cookie".*"http_referer"/],
    ["$a$b", "b", /nothing in --log-format parts/],
    ["$remote_addr|$uri", "ip", /no row has "ip"/],
  ])("%j is refused for %s", (logFormat, name, message) =>
    expect(column(`::1 - - ${REST}`, name, { logFormat })).rejects.toThrow(message),
  );
});

test.each([
  ["user", `::1 - - ${REST}`, {}],
  ["user", `web | ::1 - - ${REST}`, {}],
  ["referer", `::1 - - ${TIME} "GET / HTTP/1.1" 200 1 "-" "curl"`, {}],
  ["user", `::1 - - ${REST}`, { logFormat: COMBINED }],
  ["user", lines("#Fields: c-ip cs-username", "::1 -"), {}],
])("a %s that is always a dash is not blamed on the format of %j", (name, text, options) =>
  expect(column(text, name, options)).rejects.toThrow(/no row has "\w+". The log has a dash there, which is no value$/),
);

describe("a W3C log", () => {
  const iis = lines(
    "#Software: IIS",
    "#Fields: date time c-ip cs-uri-stem cs(User-Agent)",
    '2026-11-10 00:30:00 ::1 /p "An ""agent"""',
    "#Date: 2026-11-11 00:00:00",
    "#Fields: cs-uri-stem time c-ip",
    "/q 01:00:00 ::2",
  );

  test("has its times in UTC, and may change its fields", async () => {
    expect(await read(iis, { column: ["c-ip", "path"] }, timeIn("Asia/Tokyo"))).toEqual({
      keys: ["::1\t/p", "::2\t/q"],
      times: [INSTANT, "2026-11-11T01:00:00.000Z"],
      warnings: [],
      printed: iis,
    });
    expect((await column(iis, "agent"))[0]).toEqual(['An "agent"']);
  });

  test("may have tabs, as CloudFront's do", () =>
    expectValues(lines("#Version: 1.0", "#Fields: x-note c-ip", "a b\t::1"), { ip: "::1", "x-note": "a b" }));

  test("warns if ip is a proxy's, and another field has the client", async () => {
    const text = lines("#Fields: c-ip X-Forwarded-For", "10.0.0.2 -", "10.0.0.2 203.0.113.9:51234,+10.0.0.7");
    expect((await column(text, "ip"))[1]).toEqual([expect.stringMatching(/^in:3: .*"203.0.113.9".*X-Forwarded-For/)]);
    expect((await column(text, "c-ip"))[1]).toEqual([]);
  });

  test("with commas, as Exchange writes it, is a table", () =>
    expectValues(lines("#Software: Exchange", "#Fields: date-time,client-ip,sender", "2026-11-10,::1,a@b.test"), {
      "client-ip": "::1",
    }));

  test("warns of a row that does not fit its fields", async () => {
    expect((await column(lines("#Fields: a c-ip", "x y ::1"), "ip"))[1]).toEqual([
      expect.stringMatching(/^in:2: .*3 fields/),
    ]);
  });
});
