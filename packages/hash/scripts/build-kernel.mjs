// Compiles assembly/kernel.ts and embeds it in a source file, so that users' bundlers need no loader for it.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

let binary;
const flags = "-O3 --runtime stub --noAssert --enable simd --initialMemory 4 --maximumMemory 4 -o kernel.wasm";
const { error, stderr } = await asc.main(["assembly/kernel.ts", ...flags.split(" ")], {
  writeFile(_name, contents) {
    binary = Buffer.from(contents);
  },
});
if (error) throw new Error(`${error.message}\n${stderr}`);
// Chromium compiles at most 4 KB synchronously on the main thread.
if (binary.length > 4096) throw new Error(`The kernel is ${binary.length} bytes; it must stay within 4,096.`);

// Hexadecimal: base64 would hide the code's repetition from gzip, and cost users' bundles 180 bytes more.
writeFileSync("src/kernel.generated.ts", `export const KERNEL_HEX = "${binary.toString("hex")}";\n`);
