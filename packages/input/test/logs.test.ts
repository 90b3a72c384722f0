import { timeZoneNamed } from "@pds/calendar";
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
    "\0\0\0\x00203.0.113.9 - -",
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
    const text = `::1 - - ${REST}\n- - - ${REST}\n${"\0".repeat(9000)}::2 - - ${REST}\n\0\0\0\0`;
    expect(await column(text, "ip")).toEqual([["::1", "::2"], [expect.stringMatching(/skipped 1 row .*in:2/)]]);
  });

  test("a proxy's address is not counted in silence", async () => {
    await expect(column(`203.0.113.9:51234 10.0.0.2 - - ${REST}`, "ip")).rejects.toThrow(/both .*--log-format/);
    const text = lines(`10.0.0.2 - - ${REST} "-"`, `10.0.0.2 - - ${REST} "203.0.113.9, 10.0.0.7"`);
    expect((await column(text, "ip"))[1]).toEqual([expect.stringMatching(/^in:2: some lines .*"203.0.113.9"/)]);
  });

  test.each([
    ["198.51.100.1 - -", ' "203.0.113.9"'],
    ["10.0.0.2 - -", " 203.0.113.9"],
    ["10.0.0.2 - -", ' "203.0.113.9:51234" 0.003'],
    ["10.0.0.2 - -", " rt=0.1 xff=203.0.113.9, 10.0.0.7"],
    ["web-1  | 172.18.0.1 - -", ' "203.0.113.9"'],
    ["::1 - -", ' "203.0.113.9"'],
    ["::ffff:10.0.0.2 - -", ' "203.0.113.9"'],
  ])("%j with %j at the end is a proxy, and is refused until a column is named", async (start, end) => {
    const text = `${start} ${REST}${end}\n`;
    for (const name of ["ip", "1"])
      await expect(column(text, name)).rejects.toThrow(/:1: .*proxy.*--column x_forwarded_for/);
    await expectValues(text, { "X-Forwarded-For": "203.0.113.9", remote_addr: start.split(" ").at(-3), path: "/p" });
  });

  test("a proxy is found after the first lines too, and a few clients' own proxies are none", async () => {
    const [direct, forwarded] = ["-", "203.0.113.9"].map((client) => `198.51.100.1 - - ${REST} "${client}"\n`);
    await expect(column(direct.repeat(300) + forwarded.repeat(500), "ip")).rejects.toThrow(/proxy/);
    for (const period of [3, 4, 5]) {
      expect((await column((direct.repeat(period - 1) + forwarded).repeat(1000), "ip"))[1]).toEqual([]);
    }
  });

  test.each([
    ["203.0.113.9:51234", "203.0.113.9"],
    ["203.0.113.9:2817", "203.0.113.9"],
    ["[2001:db8::7]:51234", "2001:db8::7"],
    ["2001:db8::7:51234", "2001:db8::7"],
    ["2001:db8:1:2:3:4:5:6:80", "2001:db8:1:2:3:4:5:6"],
    ["::ffff:203.0.113.9:80", "::ffff:203.0.113.9"],
    ["2001:db8::7:443", "2001:db8::7:443"],
    ["a.test:51234", "a.test"],
    ["access.log.1:203.0.113.9", "203.0.113.9"],
    ["logs/a:12:2001:db8::7", "2001:db8::7"],
  ])("the client %s is %s, by every path", async (written, client) => {
    const text = lines(...Array(201).fill(`${written} - - ${REST}`), `${written} - ida ${REST}`);
    for (const options of [{}, { logFormat: "combined" }]) {
      expect(await column(text, "ip", options)).toEqual([Array(202).fill(client), []]);
    }
  });

  test("a server's address before a client's name is warned of", async () => {
    const [, warnings] = await column(`Nov  9 23:30:00 10.0.0.2 nginx: a.test - - ${REST}\n`, "ip");
    expect(warnings).toEqual([expect.stringMatching(/^in:1: both "10.0.0.2" and "a.test".*--log-format/)]);
  });

  test("an upstream's address, or the client's own, raises no doubt", () =>
    expectValues(`10.0.0.2 - - ${REST} 10.0.0.7 10.0.0.8:8080 "10.0.0.2"\n`, { ip: "10.0.0.2" }));

  test("NULs that cut a line off do not hide the row after them", async () => {
    const [cut, whole] = [`::1 - - ${REST.slice(0, 40)}`, `::2 - - ${REST}`];
    expect(
      await read(lines(`${cut}${"\0".repeat(50)}${whole}${"\0".repeat(8)}`, "junk"), { column: ["ip"] }),
    ).toMatchObject({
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
    const names = {
      "X-Forwarded-For": client,
      http_x_forwarded_for: client,
      1: client,
      remote_addr: "10.0.0.2",
      "%D": "77",
      duration: "77",
    };
    const logFormat = `%{X-Forwarded-For}i ${COMBINED} %D`;
    await expectValues(`${client}, 10.0.0.7 10.0.0.2 - - ${REST} 77\n`, names, { logFormat });
    await expect(column(`${client} 10.0.0.2 - - ${REST} 77\n`, "ip", { logFormat })).rejects.toThrow(/proxy/);
  });

  test.each([
    ["%s %>s", "200 404"],
    ["%>s %s", "404 200"],
    ["%<s %>s", "200 404"],
  ])("the status of %s is the final one", (logFormat, line) =>
    expectValues(line, { status: "404", "%>s": "404", "%s": "200" }, { logFormat }),
  );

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

  test("of times alone passes midnight, and lets a row come late", async () => {
    const times = ["23:58:00", "00:00:01", "23:59:59", "00:00:02", "18:00:00", "09:00:00"];
    const text = lines("#Date: 31-Dec-2026 23:00:00", "#Fields: time c-ip", ...times.map((time) => `${time} ::1`));
    const days = ["2026-12-31", "2027-01-01", "2026-12-31", "2027-01-01", "2027-01-01", "2027-01-02"];
    expect((await read(text, { column: ["ip"] }, timeIn())).times).toEqual(
      days.map((day, i) => `${day}T${times[i]}.000Z`),
    );
  });

  test("is in another zone if the user says so", async () => {
    const { times } = await read(iis, { column: ["ip"], inputTimeZone: timeZoneNamed("Asia/Tokyo") }, timeIn());
    expect(times[0]).toBe("2026-11-09T15:30:00.000Z");
  });

  test("may have tabs, as CloudFront's do", () =>
    expectValues(lines("#Version: 1.0", "#Fields: x-note c-ip", "a b\t::1"), { ip: "::1", "x-note": "a b" }));

  test("warns if ip is a proxy's, and another field has the client", async () => {
    const text = lines("#Fields: c-ip X-Forwarded-For", "10.0.0.2 -", "10.0.0.2 203.0.113.9:51234,+10.0.0.7");
    expect((await column(text, "ip"))[1]).toEqual([
      expect.stringMatching(/^in:3: .*"203.0.113.9".*x_forwarded_for.*c-ip/),
    ]);
    await expect(column(`${text}198.51.100.1 203.0.113.8\n`, "ip")).rejects.toThrow(/most lines come through a proxy/);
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

test.each([{}, { logFormat: "common" }])("a dash for bytes is 0 with %j", (options) =>
  expectValues(`::1 - - ${TIME} "GET / HTTP/1.1" 304 -\n`, { bytes: "0" }, options),
);

test.each([{}, { format: "log" }, { logFormat: "combined" }, { logFormat: "envoy" }] as const)(
  "Docker's JSON around a line is refused with %j",
  (options) => {
    const text = lines(JSON.stringify({ log: `203.0.113.9 - - ${REST}\n`, stream: "stdout" }));
    return expect(column(text, "ip", options)).rejects.toThrow(/:1: .*Docker's JSON.*jq -j .log/);
  },
);

test("Zeek's #fields names its columns", async () => {
  const start = ["#separator \\x09", "#set_separator\t,", "#empty_field\t(empty)", "#unset_field\t-", "#path\thttp"];
  const header = lines(...start, "#fields\tts\tid.orig_h\turi\tuser_agent", "#types\ttime\taddr\tstring\tstring");
  const rows = lines("1794270600.5\t::1\t/p?q\tAn agent", "1794270600.7\t::2\t/p\t(empty)");
  const text = `${header}${rows}#close\t2026-11-10-01-00-00\n`;
  expect(await read(text, { column: ["ip", "path"] }, timeIn())).toEqual({
    keys: ["::1\t/p", "::2\t/p"],
    times: [INSTANT, INSTANT],
    warnings: [],
    printed: header + rows,
  });
  expect((await column(text, "agent"))[0]).toEqual(["An agent"]);
});
