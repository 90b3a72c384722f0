// Tables as databases, reports and spreadsheets write them.
import { describe, expect, test } from "vitest";
import { column, lines, read } from "./reading";

describe("what is around a table is skipped", () => {
  test.each([
    ["psql's", lines(" who | n ", "-----+---", " ann | 1", " bob | 2", "(2 rows)", "")],
    ["psql's of one column", lines(" who ", "-----", " ann", " bob", "(2 rows)", "")],
    ["psql's in German", lines(" who ", "-----", " ann", " bob", "(2 Zeilen)", "")],
    [
      "psql's with its timing",
      lines(" who | n ", "-----+---", " ann | 1", " bob | 2", "(2 rows)", "", "Time: 0.641 ms"),
    ],
    ["psql's unaligned", lines("who|n", "ann|1", "bob|2", "(2 rows)")],
    [
      "two of psql's",
      lines(" who | n ", "-----+---", " ann | 1", "(1 row)", "", " who | n ", "-----+---", " bob | 2", "(1 row)"),
    ],
    [
      "mysql's",
      lines(
        "+-----+---+",
        "| who | n |",
        "+-----+---+",
        "| ann | 1 |",
        "| bob | 2 |",
        "+-----+---+",
        "2 rows in set (0.00 sec)",
      ),
    ],
    ["the end of a COPY", lines("who\tn", "ann\t1", "bob\t2", "\\.")],
    ["the end of a COPY of one column", lines("who", "ann", "bob", "\\.")],
    ["sqlcmd's", lines("who,n", "---,-", "ann,1", "bob,2", "", "(2 rows affected)")],
    ["Markdown's", lines("| who | n |", "| :-- | --: |", "| ann | 1 |", "| bob | 2 |")],
    ["comments", lines("# Report", "who,n", "ann,1", "# later, by hand, too", "bob,2", "# the end,")],
  ])("%s", async (_, text) => {
    expect(await column(text, "who")).toEqual([["ann", "bob"], []]);
  });

  test("a row that may be a comment or a value is named", async () => {
    const text = lines("tag,n", "a,1", "#later", "b,2");
    expect(await column(text, "tag")).toEqual([["a", "#later", "b"], [expect.stringMatching(/^in:3: .*comment/)]]);
  });

  test("values that look like those stay", async () => {
    const values = ["a", "#love", "# 1", "---", "(3 cats)", "-5", "+4"];
    expect((await column(lines("tag", ...values), "tag"))[0]).toEqual(values);
    expect(await column(lines("tag,n", ...values.map((value) => `${value},1`)), "tag")).toEqual([values, []]);
  });
});

describe("a table that a database draws", () => {
  const rule = "+-----+---+";
  const rows = ["| ann | 1 |", "| bob | 2 |"];
  test.each([
    ["with a header", lines(rule, "| who | n |", rule, ...rows, rule)],
    ["without one", lines(rule, ...rows, rule)],
    ["in Markdown", lines("| who | n |", "| --- | --- |", ...rows)],
  ])("numbers its columns inside the box, %s", async (_, text) => {
    expect([(await column(text, "1"))[0], (await column(text, "2"))[0]]).toEqual([
      ["ann", "bob"],
      ["1", "2"],
    ]);
  });

  test("an empty first column is no box", async () => {
    expect((await column(lines("|1|", "|2|"), "2"))[0]).toEqual(["1", "2"]);
  });

  const psql = (...body) => lines(" note  | who ", "-------+-----", ...body);
  test.each([
    ["who", psql(" a|b   | "), "a |"],
    ["note", psql(" two  +| bob", " lines | "), "a line break"],
    ["who", psql(" x     | bob+", "       | by"), "a line break"],
    ["who", lines(" who ", "-----", " bob+", " by"), "a line break"],
  ])("is refused where it loses %s in %j", (name, text, cause) =>
    expect(column(text, name)).rejects.toThrow(`in:3: a value holds ${cause},`),
  );

  test("keeps a value's own +, and may break a column that is not wanted", async () => {
    expect((await column(psql(" C++   | C++"), "note"))[0]).toEqual(["C++"]);
    expect((await column(psql(" two  +| C++", " lines | "), "who"))[0]).toEqual(["C++"]);
  });
});

describe("a second table stops the run", () => {
  const first = ["Page,Views", ...Array.from({ length: 300 }, (_, i) => `Home,${i}`)];
  test.each([
    ["under comments", ["", "# All Users", "Country,Users", "DK,90"], 304],
    ["under comments that a spreadsheet padded", [",", "# All Users,", "Country,Users", "DK,90"], 304],
    ["of words", ["# All Users", "Country,Town", "DK,Vejle"], 303],
    ["under a blank line", ["", "Country,Users", "DK,90"], 303],
    ["under a title", ["", "By country", "Country,Users,Share", "DK,90,1"], 304],
  ])("%s", (_, second, line) =>
    expect(column(lines(...first, ...second), "Page")).rejects.toThrow(`in:${line}: another table seems to start here`),
  );

  test("unless the user says that every row is data", async () => {
    const text = lines("Run,7", "Day,9", "", "id,n", "1,5");
    await expect(column(text, "1")).rejects.toThrow(/:4: another table/);
    expect((await column(text, "1", { header: false }))[0]).toEqual(["Run", "Day", "id", "1"]);
  });
});

describe("no value", () => {
  const rows = ["\\N,1", "NULL,2", " NULL ,3", '"NULL",4', "null,5", "NA,6", '"NA",7', 'NULL,"8"'];
  const keysWith = async (options) => (await column(lines("who,n", ...rows, "ann,9"), "who", options))[0];

  test("is a bare \\N or NULL", async () => {
    expect(await keysWith({})).toEqual(["NULL", "null", "NA", "NA", "ann"]);
    expect(await keysWith({ escape: "\\" })).toEqual(["NULL", "null", "NA", "NA", "ann"]);
    expect((await column(lines("who", '"\\N"'), "who", { escape: "\\" }))[0]).toEqual(["\\N"]);
    expect(await column(lines('{"a":"NULL"}'), "a")).toEqual([["NULL"], []]);
  });

  test("is what the user says instead, in any format", async () => {
    expect(await keysWith({ null: ["NA", "null"] })).toEqual(["\\N", "NULL", "NULL", "NULL", "NULL", "ann"]);
    expect((await column(lines('{"a":"NA"}', '{"a":1}'), "a", { null: ["NA"] }))[0]).toEqual(["1"]);
    expect((await read(lines("NA", "ann"), { null: ["NA"] })).keys).toEqual(["ann"]);
  });

  test("in a first row does not make it a header", async () => {
    expect(await column(lines("1,NULL,\\N", "2,5,6", "3,7,8"), "1")).toEqual([["1", "2", "3"], []]);
  });
});

describe("an id that a spreadsheet rounded", () => {
  const table = (id) => lines("id;n", "7;1", `${id};2`);
  test.each(["1.23457E+17", "1,23457E+11", "4E+15", "1.23456789012346E+017"])("%s is refused", async (id) => {
    await expect(column(table(id), "id")).rejects.toThrow(/:3: .*spreadsheet has rounded.*--where/);
    await expect(read(table(id), { column: ["n"] }, { by: ["id"] })).rejects.toThrow(/rounded/);
    expect((await read(table(id), { column: ["id"] }, { numbers: true })).keys).toEqual(["7", id]);
  });

  test.each(["1.23456789012E+11", "6.02E+23", "1.5E+03", "1e+15", "SIZE+12"])("%s is none", async (id) => {
    expect(await column(table(id), "id")).toEqual([["7", id], []]);
  });
});
