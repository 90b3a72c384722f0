// Counts page-days of one to three visitors, flushes them to a SQLite file, and prints the time and peak memory.
import { UniqueCounter } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import Database from "libsql";
import { secondsOf } from "../jobs/figure";

const [pageDays, path] = process.argv.slice(2);
const visitors = new UniqueCounter({ store: sqliteStore(new Database(path)) });
const seconds = await secondsOf(() => {
  for (let i = 0; i < Number(pageDays); i++) {
    for (let visit = 0; visit <= i % 3; visit++)
      visitors.add(`/page/${Math.floor(i / 20)}`, i + visit, Date.UTC(2026, 0, 1 + (i % 20)));
  }
  return visitors.close();
});
console.log(JSON.stringify({ seconds, peakBytes: 1024 * process.resourceUsage().maxRSS }));
