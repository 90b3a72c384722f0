import { expect, test } from "vitest";
import { column, lines } from "./reading";

const elb = (agent) =>
  `2026-11-10T00:30:00.186641Z shop 203.0.113.9:2817 10.0.0.1:80 0.001 1.250 0.002 404 404 34 366 "GET https://shop.test:443/p HTTP/1.1" "${agent}" AES128 TLSv1.2`;
const alb = (agent) => `https ${elb(agent)} arn:aws:x "Root=1-5" "shop.test"`;
const combined = '10.0.0.1 - - [17/May/2015:10:05:03 +0000] "GET /p HTTP/1.1" 404 5 "-" "curl"';
const NO_BREAK = "\u00a0";

test.each([elb, alb])("a load balancer's agent is whole, whatever quotes it has", async (lineOf) => {
  const agents = ["curl", 'a"b', 'a "b" c d', '"a"', "a\\"];
  const text = lines(...agents.map(lineOf));
  expect(await column(text, "agent")).toEqual([agents, []]);
  expect(await column(text, "ssl_protocol")).toEqual([agents.map(() => "TLSv1.2"), []]);
});

test("a stray quote in another field of a known log is warned of", async () => {
  const [, warnings] = await column(lines(alb("curl"), alb("curl").replace("/p ", '/p"q ')), "ip");
  expect(warnings).toEqual([expect.stringMatching(/^in:2: the line does not fit/)]);
});

test.each([
  [combined, combined.replaceAll(" ", NO_BREAK)],
  [combined, combined.replace('" 404 ', `"${NO_BREAK}404${NO_BREAK}`)],
  [alb("curl"), alb("curl").replaceAll(" ", NO_BREAK)],
])("a line with no-break spaces that fails --where is counted in a warning", async (good, bad) => {
  const where = [{ column: "status", expected: "404", isNegated: false }];
  const text = lines(good, good, good.replaceAll(" 404", " 200"), good, bad, good, bad);
  expect(await column(text, "path", { where })).toEqual([
    Array(4).fill("/p"),
    [expect.stringMatching(/^skipped 2 lines that do not fit .*--where .*\(in:5\)/)],
  ]);
});
