import { gzipSync } from "node:zlib";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { InputError, readLines } from "../src";
import { MAX_LINE_BYTES } from "../src/text/lines";

const file = scratchFiles();

async function read(path, options = {}) {
  const chunks = [];
  for await (const chunk of readLines(path, options)) {
    if (chunk.at(-1) !== 10) expect.fail(`Chunk ${chunks.length} does not end in a line feed.`);
    chunks.push(Buffer.from(chunk));
  }
  return Buffer.concat(chunks);
}

const clean = `${numbered("user用户😀", 150_000).join("\n")}\n`;
const utf16 = (text) => Buffer.from(text, "utf16le");

test.each(
  Object.entries({
    "as it is": clean,
    "with a BOM": `\ufeff${clean}`,
    "without a final newline": clean.slice(0, -1),
    "with CR line ends": clean.replaceAll("\n", "\r"),
    "in UTF-16": utf16(`\ufeff${clean}`),
    "in big-endian UTF-16": utf16(`\ufeff${clean}`).swap16(),
    "in UTF-16 without a BOM": utf16(clean),
    "in big-endian UTF-16 without a BOM": utf16(clean).swap16(),
    "with a BOM before each line": clean.replace(/^(?=.)/gm, "\ufeff"),
    "after the NULs of a rotation": Buffer.concat([Buffer.alloc(MAX_LINE_BYTES + 5), Buffer.from(clean)]),
    "gzipped and padded": Buffer.concat([gzipSync(clean), Buffer.alloc(3_000_000)]),
    "gzipped in two members": Buffer.concat([gzipSync(clean.slice(0, 10)), gzipSync(clean.slice(10))]),
    "gzipped UTF-16 with CR": gzipSync(utf16(`\ufeff${clean.replaceAll("\n", "\r")}`)),
  }),
)("a file saved %s gives the clean text", async (_, contents) => {
  expect((await read(file(contents))).equals(Buffer.from(clean))).toBe(true);
});

test("other bytes, CRLF, a stray CR and a line of several chunks pass through", async () => {
  const bytes = Buffer.from(`\xd3\xc3\r\na\rb\n${"x".repeat(3_000_000)}\nc\0d\n`, "latin1");
  expect((await read(file(bytes))).equals(bytes)).toBe(true);
  expect(await read(file(""))).toHaveLength(0);
});

test.each(["用户\r\nid\r\n", "一\n\n二\n三"])("%j in UTF-16 without a BOM is known by its line ends", async (text) => {
  expect(`${await read(file(utf16(text)))}`.trimEnd()).toBe(text.trimEnd());
});

test("a mark within a line is text, and one NUL does not make UTF-16", async () => {
  for (const text of ["a\nb\ufeffc\n", "a\0\nb\n", "\0a\nb\n", "ab\n\0cd\n", "ab\n\0\0\0\0c\n\0\0\0\0d\n"])
    expect(`${await read(file(text))}`).toBe(text);
});

test.each([
  ["gbk", "\xc9\xcf\xba\xa3\n", "上海\n"],
  ["windows-1252", "\x80\xe9\n", "€é\n"],
  ["utf-16", "\xfe\xff\x4e\x0a\0\n", "上\n"],
  ["utf-16le", "\x0a\x4e\n\0", "上\n"],
  ["utf-8", "a\0\n\0\n", "a\0\n\0\n"],
])("the encoding %s is obeyed", async (encoding, bytes, text) => {
  expect(`${await read(file(Buffer.from(bytes, "latin1")), { encoding })}`).toBe(text);
});

test("an encoding that the bytes contradict is refused, and UTF-16 that cannot be told is warned of", async () => {
  await expect(read(file(Buffer.of(0x81, 10)), { encoding: "gbk" })).rejects.toThrow(/not all gbk.*--encoding/);
  await expect(read(file("\ufeffa\n"), { encoding: "gbk" })).rejects.toThrow(/mark says utf-8/);
  const warnings = [];
  await read(file(utf16("用户\nid\n").swap16()), { warn: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining("--encoding utf-16le")]);
});

const padded = (zeros) => file(Buffer.concat([gzipSync("a\n"), Buffer.alloc(zeros), gzipSync("b\n")]));
const tar = Buffer.from(`${"a".padEnd(257, "\0")}ustar  \0`.padEnd(1024, "\0"));

test.each([
  ["a tar archive", file(tar), /tar archive/],
  ["a gzipped one", file(gzipSync(tar)), /tar archive/],
  ["gzip that goes on after padding", padded(1), /gzip data goes on after padding at byte 23/],
  ["the same, several reads later", padded(3_000_000), /gzip data goes on after padding/],
  ["the same, at the very start of a read", padded(2 ** 20 - 22), /gzip data goes on after padding/],
  ["a missing file", file(undefined, "gone"), /gone: no such file/],
  ["a folder", file(undefined, "."), /directory/],
  ["cut gzip", file(gzipSync(clean).subarray(0, 5000)), /gzip data is damaged/],
  ["a spreadsheet", file("PK\x03\x04..."), /save it as CSV/],
  ["an endless line", file(`a\n\nb\n${"x".repeat(MAX_LINE_BYTES + 1)}\n`), /:4: .*64 MiB/],
])("%s gets a message naming the cause", async (_, path, message) => {
  await expect(read(path)).rejects.toThrow(InputError);
  await expect(read(path)).rejects.toThrow(message);
});
