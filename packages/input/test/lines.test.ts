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
    "with the NULs of a rotation between lines": clean.replace("\n", `\n${"\0".repeat(9000)}`),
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

test.each([
  utf16("ann\nbob\n"),
  utf16("ann\nbob\n").swap16(),
  utf16("用户\n一\n"),
  gzipSync(utf16("ann")),
  Buffer.from("a\0\0\0\n\0\0\0"),
  Buffer.from("./a\0./b\0"),
  Buffer.from(BigInt64Array.of(1n, 2n, 3n).buffer),
])("NUL bytes %# are refused as not text", (bytes) =>
  expect(read(file(bytes))).rejects.toThrow(/not text.*--encoding/),
);

test("a mark within a line is text", async () => {
  expect(`${await read(file("a\nb\ufeffc\n"))}`).toBe("a\nb\ufeffc\n");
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

test("an encoding that the bytes contradict is refused", async () => {
  await expect(read(file(Buffer.of(0x81, 10)), { encoding: "gbk" })).rejects.toThrow(/not all gbk.*--encoding/);
  await expect(read(file("\ufeffa\n"), { encoding: "gbk" })).rejects.toThrow(/mark says utf-8/);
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
