import { isUtf8 } from "node:buffer";
import { errorAt } from "../errors";
import { type ByteText, toByteText, toItem } from "../text";
import { lineReader, looseName, type RowReader, unknownColumn, type Wanted } from "./reader";

type JsonObject = Record<string, unknown>;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MANY_DIGITS = /\d{16}/;
const MOST_NAMES_LISTED = 100;

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON.parse rounds integers past 2^53, so long numbers are made strings first. */
function parseExactly(json: string): unknown {
  const quoteIfLong = (token: string): string => (token[0] !== '"' && MANY_DIGITS.test(token) ? `"${token}"` : token);
  return JSON.parse(MANY_DIGITS.test(json) ? json.replace(STRING_OR_NUMBER, quoteIfLong) : json);
}

/** By exact name, by name in any case, or by a dotted path into nested objects. */
function lookUp(object: JsonObject, name: string): unknown {
  if (Object.hasOwn(object, name)) return object[name];
  const key = Object.keys(object).find((candidate) => looseName(candidate) === looseName(name));
  if (key !== undefined) return object[key];
  const dot = name.indexOf(".");
  const inner = dot < 0 ? undefined : lookUp(object, name.slice(0, dot));
  return isObject(inner) ? lookUp(inner, name.slice(dot + 1)) : undefined;
}

export function jsonLinesReader(path: string, wanted: readonly Wanted[]): RowReader {
  const known = new Set<string>();
  const neverFound = new Set(wanted);
  let names: string[] | undefined;

  function parse(json: string, line: number): JsonObject {
    let fault = "it holds no object";
    try {
      const value = parseExactly(json);
      if (isObject(value)) return value;
    } catch (error) {
      fault = (error as Error).message;
    }
    if (/^\s*\[/.test(json)) fault = "jq -c '.[]' converts an array";
    throw errorAt(path, line, `it is not JSON Lines, with one whole object on each line (${fault})`);
  }

  function valuesOf(text: ByteText, line: number): ByteText[] {
    const item = toItem(text);
    const isUnicode = typeof item === "string" || isUtf8(item);
    const object = parse(isUnicode ? item.toString() : text, line);
    // Rows need not agree on their order, so a column's number means its place in the first.
    names ??= wanted.map(
      ({ name }) => (/^\d+$/.test(name) && !(name in object) ? Object.keys(object)[+name - 1] : name) ?? name,
    );
    if (neverFound.size > 0) for (const key of Object.keys(object)) if (known.size < MOST_NAMES_LISTED) known.add(key);
    return names.map((name, i) => {
      const value = lookUp(object, name);
      if (value !== undefined) neverFound.delete(wanted[i]);
      const written = typeof value === "object" && value !== null ? JSON.stringify(value) : `${value ?? ""}`;
      return isUnicode ? toByteText(written) : written.replace(/[^\0-\xff]+/g, toByteText);
    });
  }

  return lineReader(valuesOf, () => {
    if (names) for (const column of neverFound) throw unknownColumn(path, column, [...known]);
  });
}
