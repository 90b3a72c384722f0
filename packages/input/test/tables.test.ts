import { describe, expect, test } from "vitest";
import { column, lines, read } from "./reading";

const warning = (pattern) => [expect.stringMatching(pattern)];
const coupons = lines("c7,Ida,", "c8,Max,", "c9,Eva,TEN", "c10,Leo,TEN", "c11,Kim,ALL");
const COUPON_IDS = ["c7", "c8", "c9", "c10", "c11"];

describe("what the user says is obeyed", () => {
  test.each([
    ["--no-header, over rows that end in an empty cell", coupons, "1", { header: false }, COUPON_IDS],
    [
      "--header, whose last name is blank",
      lines("who,town,", "x,Lyon,4", "y,Bonn,5"),
      "1",
      { header: true },
      ["x", "y"],
    ],
    ["--header, which looks like data", lines("1,2", "3,4"), "2", { header: true }, ["4"]],
    ["--header, below a title", lines("Staff", "who,town", "x,Lyon", "y,Bonn"), "1", { header: true }, ["x", "y"]],
    ["--delimiter", lines("7,p;q;r", "8,p;s;t"), "1", { header: false, delimiter: "," }, ["7", "8"]],
    ["--delimiter over sep=", lines("sep=;", "a,b", "1;2,3"), "b", { delimiter: "," }, ["3"]],
    ["a space as delimiter", lines("a b c", '1 "x y" 3', "1 z 3"), "b", { delimiter: " " }, ["x y", "z"]],
    ["a delimiter of two characters", lines("a||b", "1|2||3|4"), "b", { delimiter: "||" }, ["3|4"]],
    ["a delimiter past ASCII", lines("a§b", "¢§£"), "b", { delimiter: "§" }, ["£"]],
    ["--quote", lines("a,b", "'x,''y',\"z"), "a", { quote: "'" }, ["x,'y"]],
    ["--quote none", lines("a,b", '"x,1', 'y",2'), "a", { quote: "none" }, ['"x', 'y"']],
    ["--quote, on lines like rows", lines("a,b", '1,"x', "2,y", '3,z"'), "a", { quote: '"' }, ["1"]],
    [
      "--escape",
      lines("a,b", '"2\\", \\\\",1', "x\\,y\\n,2", "p\\", "q,3"),
      "a",
      { escape: "\\" },
      ['2", \\', "x,y\\n", "p\nq"],
    ],
  ])("%s", async (_, text, name, options, values) => {
    expect(await column(text, name, options)).toEqual([values, []]);
  });

  test("--no-header keeps what looks like a title, and says so", async () => {
    const text = lines("Staff", "", "1,x", "2,y");
    expect(await column(text, "1", { header: false })).toEqual([["Staff", "1", "2"], warning(/^in:1: .*line 3/)]);
  });

  test("--header sets the first of whole lines apart", async () => {
    expect(await read(lines("url", "/a", "url", "/b"), { header: true })).toMatchObject({
      keys: ["/a", "/b"],
      printed: lines("url", "/a", "/b"),
    });
  });
});

describe("what is clear is inferred in silence", () => {
  test.each([
    ["leading rows that end in an empty cell", coupons, "1", COUPON_IDS],
    ["one row of data", "5,x\n", "1", ["5"]],
    ["addresses without a header", lines("ida@x.test", "max@y.test"), "1", ["ida@x.test", "max@y.test"]],
    ["numbered names over numbers", lines("col1,col2", "5,6", "7,8"), "1", ["5", "7"]],
    ["a title over no header", lines("Staff", "", "1,x", "2,y"), "1", ["1", "2"]],
    ["notes over a header", lines("Made,2026-01-02", "By,crm", "", "id,n,m", "1,5,7", "2,6,8"), "1", ["1", "2"]],
    ["tabs, with commas in every row", lines("1\tp, q, r", "2\ts, t, u"), "1", ["1", "2"]],
    ["decimal commas under a header", lines("id;sum", "1;2,5", "2;3,5"), "2", ["2,5", "3,5"]],
    ["trailing commas in the rows only", lines("id,n", "1,x,", "2,y,,"), "n", ["x", "y"]],
    ["a value that is the column's name", lines("kind,note,", "a,1,", "kind,2,x", "b,3,y"), "kind", ["a", "kind", "b"]],
    ["a path that ends in a backslash", lines("dir,n", '"C:\\a\\",1', '"C:\\b\\",2'), "dir", ["C:\\a\\", "C:\\b\\"]],
    ["an address of two lines", lines("id,to", '1,"5 Elm St', 'Bonn, DE"'), "id", ["1"]],
    [
      "log lines in a cell",
      lines("id\tline", ...[1, 2].map((i) => `${i}\t::1 - - [08/Oct/2026:10:00:00 +0000] "GET /"`)),
      "id",
      ["1", "2"],
    ],
  ])("%s", async (_, text, name, values) => {
    expect(await column(text, name)).toEqual([values, []]);
  });
});

describe("a doubt or a misfit names the line and the flag", () => {
  const searches = Array.from({ length: 300 }, (_, i) => `s${i}\t${{ 100: '"cheap', 260: 'tv 40"' }[i] ?? "rain"}`);
  test.each([
    ["words over words", lines("who,town", "Ida,Lyon", "Max,Bonn"), "1", /^in:1: .*--header or --no-header/],
    ["two delimiters that fit", lines("7,p;q;r", "8,p;s;t"), "1", /^in:1: .*--delimiter/],
    ["a short first row", lines("Staff", "1,x", "2,y"), "1", /^in:1: .*skipped as titles.*--no-header/],
    ["a row of units", lines("id,mass", "no.,kg", "1,5", "2,6", "3,7"), "id", /^in:2: .*header too/],
    [
      "a row wider than the header",
      lines("id,firm,who", "1,A,x", "2,B, Ltd,y"),
      "who",
      /^in:3: .*4 cells.*--delimiter/,
    ],
    ["the same under trailing commas", lines("id,firm,who,", "1,A,x,", "2,B, Ltd,y,"), "who", /^in:3: .*4 cells/],
    ["the same without a header", lines("1,A,x", "2,B,y", "3,C, Ltd,z"), "3", /^in:3: .*4 cells/],
    ["another delimiter further on", lines("id,n", "1,5", "2,6", "3;7"), "id", /^in:4: .*";".*--delimiter/],
    ["backslashes that widen a row", lines("id,note,who", '1,"6\\", red",x'), "who", /^in:2: .*--escape/],
    ["backslashes that do not", lines("id,note,who", '1,"a \\"b\\" c",x'), "who", /^in:2: .*--escape/],
    ["quotes that swallow rows", lines("id\tquery", ...searches), "id", /^in:102: .*161 lines.*--quote none/],
    ["quotes that swallow one line end", lines("id,q", '1,"cheap', '2,tv 40"'), "id", /^in:2: .*--quote none/],
    ["quotes that swallow a cell", lines("id,a,b,c", '1,"p,q",r'), "id", /^in:2: .*--quote none/],
    ["a row of totals", lines("id,n,sum", "1,x,5", "2,y,6", "Total,,11"), "id", /^in:4: .*footer/],
  ])("%s", async (_, text, name, message) => {
    expect((await column(text, name))[1]).toEqual(warning(message));
  });
});

describe("files that were joined end to end", () => {
  const [first, second] = [lines("id,n", "1,x"), lines("id,n", "2,y")];
  test.each([
    ["with byte order marks", `\ufeff${first}\ufeff${second}`],
    ["without a last line end", `\ufeff${first.trim()}\ufeff${second}`],
    ["in UTF-16", Buffer.from(`\ufeff${first}\ufeff${second}`, "utf16le")],
    ["with titles and sep=", `sep=,\nStaff\n\n${first}sep=,\nStaff\n\n${second}`],
    ["with other titles after a mark", `\ufeffMay\n\n${first}\ufeffJune\n\n${second}`],
    ["with the header quoted, in capitals", `${first}"ID","N"\n2,y\n`],
    ["with a mark before appended rows", `\ufeff${first}\ufeff2,y\n`],
  ])("%s read as one table", async (_, text) => {
    expect(await read(text, { column: ["id"] })).toMatchObject({
      keys: ["1", "2"],
      warnings: [],
      printed: lines("id,n", "1,x", "2,y"),
    });
  });

  test.each(["id,n", "id,n,town"])("a later header %j that lacks a column is warned of", async (header) => {
    const { warnings } = await read(lines("id,n,age", "1,x,30", header, "2,y"), { column: ["n"] });
    expect(warnings).toEqual([expect.stringMatching(/^in:3: .*like the header.*one by one/)]);
  });

  test.each([lines("n,id", "y,2"), lines("id,more,n", "2,z,y"), `\ufeff${lines("note;id", "y;2")}`])(
    "%j keeps its own columns, and its header is printed",
    async (other) => {
      const printed = first + other.replace("\ufeff", "");
      expect(await read(first + other, { column: ["id"] })).toMatchObject({ keys: ["1", "2"], warnings: [], printed });
    },
  );

  test("a lone column's header is skipped where it is unlike the values, and else warned of", async () => {
    expect(await column(lines("id", "1", "id", "2"), "id")).toEqual([["1", "2"], []]);
    expect(await column(lines("word", "a", "word"), "word")).toEqual([
      ["a", "word"],
      warning(/^in:3: .*like the header/),
    ]);
  });
});

describe("limits", () => {
  test("a cell may be far longer than a read", async () => {
    const [values] = await column(`id,note\n1,"${'a""b\n'.repeat(500_000)}"\n2,x\n`, "note");
    expect(values.map(({ length }) => length)).toEqual([2_000_000, 1]);
  });

  test.each([
    [
      "an open quote before many rows",
      `id,note\n1,"cut\n${'2,a""b\n'.repeat(500_000)}`,
      /:2: a quoted field.*--quote none/,
    ],
    [
      "one that outlasts the limit",
      `id,note\n1,"cut\n${`${"x".repeat(1023)}\n`.repeat(66_000)}`,
      /:2: .*within 64 MiB/,
    ],
    ["one that a backslash leaves open", 'id,note\n1,"6\\""\n2,x\n', /:2: .*--escape/],
    ["too many cells", `id,note\n1${",".repeat(1_000_000)}\n`, /:2: .*1,000,000 cells/],
  ])("%s gets an error", (_, text, message) => expect(column(text, "id")).rejects.toThrow(message));
});
