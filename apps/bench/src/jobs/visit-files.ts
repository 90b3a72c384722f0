// The same visits as a table, an access log and JSON Lines, in order of time, by a quarter as many visitors.
import { appendFileSync } from "node:fs";
import { murmur64a } from "@pds/hash";

interface Visit {
  id: number;
  visitor: number;
  path: string;
  /** As 2026-10-05T00:00:00Z, and as an access log has it. */
  time: { iso: string; log: string };
  bytes: number;
}

export interface Traffic {
  visits: number;
  pages: number;
  days: number;
}

const START = Date.UTC(2026, 9, 5);
const AGENT =
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0 Safari/537.36";

function textsOf(second: number): Visit["time"] {
  const date = new Date(START + second * 1000);
  const [, day, month, year, clock] = date.toUTCString().split(" ");
  return { iso: date.toISOString().replace(".000", ""), log: `${day}/${month}/${year}:${clock} +0000` };
}

/** Several visits share a second, and writing a date is most of a visit's cost. */
function* visitsOf({ visits, pages, days }: Traffic): Iterable<Visit> {
  const hasher = murmur64a();
  let last = { second: 0, time: textsOf(0) };
  for (let id = 0; id < visits; id++) {
    const random = Number(hasher.hash(id) >> 12n);
    const rest = Math.floor(random / visits);
    const second = Math.floor((id / visits) * days * 86_400);
    if (second !== last.second) last = { second, time: textsOf(second) };
    const path = `/articles/${rest % pages}`;
    yield { id, visitor: random % (visits / 4), path, time: last.time, bytes: rest % 49_999 };
  }
}

function logLine({ visitor, path, time, bytes }: Visit): string {
  const ip = `10.${visitor >> 16}.${(visitor >> 8) & 255}.${visitor & 255}`;
  const request = `"GET ${path} HTTP/1.1" 200 ${bytes}`;
  return `${ip} - - [${time.log}] ${request} "https://example.com/" "${AGENT}"`;
}

const FORMATS = {
  csv: ({ id, visitor, path, time, bytes }: Visit) => `${id},user_${visitor},${path},${time.iso},200,${bytes}`,
  log: logLine,
  jsonl: ({ id, visitor, path, time, bytes }: Visit) =>
    JSON.stringify({ id, user: `user_${visitor}`, path, time: time.iso, status: 200, bytes }),
};

export function writeVisits(file: string, format: keyof typeof FORMATS, traffic: Traffic): void {
  if (format === "csv") appendFileSync(file, "id,user,path,time,status,bytes\n");
  const lines: string[] = [];
  for (const visit of visitsOf(traffic)) {
    lines.push(`${FORMATS[format](visit)}\n`);
    if (lines.length === 5000) appendFileSync(file, lines.splice(0).join(""));
  }
  appendFileSync(file, lines.join(""));
}

/** The exact number of visitors: of each page and day, under the two with a tab between them, and of all, under "". */
export function exactVisitors(traffic: Traffic): Map<string, number> {
  const visitors = new Map<string, Set<number>>();
  for (const { visitor, path, time } of visitsOf(traffic)) {
    for (const group of ["", `${path}\t${time.iso.slice(0, 10)}`]) {
      visitors.set(group, (visitors.get(group) ?? new Set<number>()).add(visitor));
    }
  }
  return new Map([...visitors].map(([group, { size }]) => [group, size]));
}
