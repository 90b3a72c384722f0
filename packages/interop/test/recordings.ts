import { createHash } from "node:crypto";
import { int32, int64 } from "@pds/interop";
import { itemsOf } from "@pds/testing/vectors";

export const fromBase64 = (text) => Buffer.from(text, "base64");
export const hex = (digits) => Buffer.from(digits.replaceAll(" ", ""), "hex");

function integersOf({ values, first = 0, count }) {
  if (values) return values.map(BigInt);
  const isSmall = Number.isSafeInteger(Number(first) + count);
  return Array.from({ length: count }, (_, i) => (isSmall ? Number(first) + i : BigInt(first) + BigInt(i)));
}

/** Java makes 0 of -0, and has one NaN. */
function doubleBytes(text) {
  const bytes = Buffer.alloc(8);
  if (text === "NaN") bytes.writeBigUInt64LE(0x7ff8000000000000n);
  else bytes.writeDoubleLE(Number(text) + 0);
  return bytes;
}

function patternsOf({ lengths: [shortest, longest], salt }) {
  const patternOf = (length) => Uint8Array.from({ length }, (_, i) => salt + 31 * length + 7 * i * i + i);
  return Array.from({ length: longest - shortest + 1 }, (_, i) => patternOf(shortest + i));
}

/** The items of a recipe, or of a list of them, as a Java program adds them. */
export function javaItems(recipes) {
  return [recipes].flat().flatMap((recipe) => {
    if (recipe.lengths) return patternsOf(recipe);
    if (recipe.type === "float") return recipe.values.map((text) => doubleBytes(`${Math.fround(Number(text))}`));
    if (recipe.type === "double") return recipe.values.map(doubleBytes);
    if (recipe.type !== "string" && recipe.type !== "bytes") return integersOf(recipe);
    return recipe.count === undefined ? itemsOf(recipe) : integersOf(recipe).map((i) => `${recipe.prefix}${i}`);
  });
}

const POSTGRES_INTEGERS = { int16: (value) => int32(value).subarray(0, 2), int32, int64 };

/** Likewise for PostgreSQL, which hashes each integer type at its own width. */
export function postgresItems(recipes) {
  return [recipes]
    .flat()
    .flatMap((recipe) => javaItems(recipe).map(POSTGRES_INTEGERS[recipe.type] ?? ((item) => item)));
}

/** Whether a recipe, or the first of a list, is of strings or bytes. */
export const isOfStrings = (recipes) => ["string", "bytes"].includes([recipes].flat()[0].type);

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export function filled(sketch, items) {
  sketch.addAll(items);
  return sketch;
}
