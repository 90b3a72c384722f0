// The same visits as a table, an access log and JSON Lines, in order of time, by a quarter as many visitors.
import { appendFileSync } from "node:fs";
import { murmur64a } from "@pds/hash";

interface Visit {
  id: number;
  visitor: number;
  path: string;
  time: Date;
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

function visitOf(id: number, { visits, pages, days }: Traffic): Visit {
  const random = Number(murmur64a().hash(id) >> 12n);
  const rest = Math.floor(random / visits);
  const time = new Date(START + Math.floor((id / visits) * days * 86_400) * 1000);
  return { id, visitor: random % (visits / 4), path: `/articles/${rest % pages}`, time, bytes: rest % 49_999 };
}

function logLine({ visitor, path, time, bytes }: Visit): string {
  const ip = `10.${visitor >> 16}.${(visitor >> 8) & 255}.${visitor & 255}`;
  const [, day, month, year, clock] = time.toUTCString().split(" ");
  const request = `"GET ${path} HTTP/1.1" 200 ${bytes}`;
  return `${ip} - - [${day}/${month}/${year}:${clock} +0000] ${request} "https://example.com/" "${AGENT}"`;
}

const isoTime = (time: Date): string => time.toISOString().replace(".000", "");

const FORMATS = {
  csv: ({ id, visitor, path, time, bytes }: Visit) => `${id},user_${visitor},${path},${isoTime(time)},200,${bytes}`,
  log: logLine,
  jsonl: ({ id, visitor, path, time, bytes }: Visit) =>
    JSON.stringify({ id, user: `user_${visitor}`, path, time: isoTime(time), status: 200, bytes }),
};

export function writeVisits(file: string, format: keyof typeof FORMATS, traffic: Traffic): void {
  if (format === "csv") appendFileSync(file, "id,user,path,time,status,bytes\n");
  for (let first = 0; first < traffic.visits; first += 5000) {
    const lines = Array.from({ length: 5000 }, (_, i) => `${FORMATS[format](visitOf(first + i, traffic))}\n`);
    appendFileSync(file, lines.join(""));
  }
}

/** The exact number of visitors: of each page and day, under the two with a tab between them, and of all, under "". */
export function exactVisitors(traffic: Traffic): Map<string, number> {
  const visitors = new Map<string, Set<number>>();
  for (let id = 0; id < traffic.visits; id++) {
    const { visitor, path, time } = visitOf(id, traffic);
    for (const group of ["", `${path}\t${time.toISOString().slice(0, 10)}`]) {
      visitors.set(group, (visitors.get(group) ?? new Set<number>()).add(visitor));
    }
  }
  return new Map([...visitors].map(([group, { size }]) => [group, size]));
}
