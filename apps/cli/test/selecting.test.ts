// The flags that say which rows and values count.
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { lines, pds, printed, refused } from "./pds";

const file = scratchFiles();
const VISITS = lines("user,path,status", "a,/,200", "b,/x.css,200", "c,/é=1,404", "d,,200");

test.each([
  [["status=200"], "abd"],
  [["STATUS != 200"], "c"],
  [["status=20"], ""],
  [["path=/é=1"], "c"],
  [["path="], "d"],
  [["path!="], "abc"],
  [["path~^/.=1$"], "c"],
  [["status=200", "path!~\\.css$"], "ad"],
  [["3~^2", "3~0$", "user!=a"], "bd"],
])("--where %j takes the rows %j", async (conditions, users) => {
  const [header, ...rows] = VISITS.trim().split("\n");
  expect(await pds(["dedup", ...conditions.flatMap((each) => ["--where", each])], VISITS)).toEqual({
    status: 0,
    stdout: lines(header, ...rows.filter((row) => users.includes(row[0]))),
    stderr: users ? "" : "pds: warning: no row meets --where\n",
  });
});

test("a row that --where leaves out is not read any further", async () => {
  const table = lines("id,kind,time", "1,a,2026-10-08", "1.23457E+17,b,2026-10-08", ",b,", "2,b,never");
  expect(await pds(["count", "--column", "id", "--per", "day", "--where", "kind=a"], table)).toEqual(
    printed("period\tcount\n2026-10-08\t1\n"),
  );
});

test("--null adds up, and replaces the usual ones", async () => {
  const count = async (...flags) =>
    (await pds(["count", "--column", "id", ...flags], lines("id,n", "NULL,1", "NA,2", "?,3", "a,4"))).stdout;
  expect([await count(), await count("--null", ""), await count("--null", "NA", "--null", "?")]).toEqual([
    "3\n",
    "4\n",
    "2\n",
  ]);
});

test("a row without a key is no repeat, and is in no filter", async () => {
  const [table, filter] = [lines("email,n", ",1", "a,2", "NULL,3", "a,4", ",1", "b,5", ",6"), file()];
  const stderr = 'pds: warning: kept 4 rows without a needed column (standard input:2 lacks "email")\n';
  expect(await pds(["dedup", "--column", "email"], table)).toEqual({
    status: 0,
    stdout: table.replace("a,4\n", ""),
    stderr,
  });
  await pds(["build", "--out", filter, "--error-rate", "1e-9"], "a\n");
  const has = async (...flags) => (await pds(["has", filter, "--column", "email", ...flags], table)).stdout;
  expect([await has(), await has("--invert")]).toEqual([lines("email,n", "a,2", "a,4"), table.replace(/^a.*\n/gm, "")]);
});

test("--input-time-zone is for times without an offset, and --time-zone for the periods", async () => {
  const table = lines("time,user", "2026-10-08 23:30,a", "2026-10-08 23:30+02:00,b");
  const zones = ["--time-zone", "Europe/Copenhagen", "--input-time-zone", "UTC"];
  expect(await pds(["count", "--column", "user", "--per", "day", ...zones], table)).toEqual(
    printed("period\tcount\n2026-10-08\t1\n2026-10-09\t1\n"),
  );
  expect(await pds(["import", "--column", "user", "--store", `sqlite:${file()}`, ...zones], table)).toEqual(
    printed("imported 2 row(s), from 2026-10-08 to 2026-10-09\n"),
  );
});

test("a zone of three letters is warned of", async () => {
  const warningOf = async (zone) => (await pds(["count", "--per", "day", "--time-zone", zone])).stderr;
  expect([await warningOf("UTC"), await warningOf("Japan")]).toEqual(["", ""]);
  expect(await warningOf("EST")).toMatch(/EST was taken as .*UTC-05:00/);
});

test.each([
  [["--where", "status"], /COLUMN=TEXT/],
  [["--where", "status>=500"], /COLUMN=TEXT/],
  [["--where", "path~("], /regular expression/],
  [["--where", "nope=1"], /--where: there is no column "nope"/],
  [["--per", "day", "--input-time-zone", "Mars"], /--input-time-zone must be an IANA name/],
  [["--per", "day", "--time-zone", "BST"], /--time-zone must be an IANA name/],
  [["--input-time-zone", "UTC"], /need --per/],
  [["--format", "jsonl", "--delimiter", ";"], /--delimiter is for tables/],
  [["--format", "csv", "--log-format", "combined"], /--log-format does not go/],
  [["--delimiter", "'", "--quote", "'"], /must differ/],
  [["--log-format", "%h", "--header"], /--header is for tables/],
])("%j is refused", async (flags, message) =>
  expect(await pds(["count", ...flags], VISITS)).toEqual(refused(2, message)),
);
