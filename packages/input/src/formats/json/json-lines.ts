import { RowError } from "../../errors";
import { type ByteText, decode, toByteText } from "../../text/byte-text";
import { isNumber, looseName, unknownColumn } from "../columns";
import { LineReader } from "../line-reader";
import {
  depthOf,
  keysInOrder,
  MANY_DIGITS,
  withEscapesAsBytes,
  withHalvesAsBytes,
  withLongNumbersQuoted,
} from "./json-text";

type JsonObject = Record<ByteText, unknown>;

const MOST_NAMES_LISTED = 100;
const MOST_NAMES_REMEMBERED = 10_000;

/** JSON.stringify recurses, and overflows the stack at a few times this. */
const MOST_DEPTH = 1000;
/** JSON.parse does not, but a longer line than this could fill the heap with open arrays. */
const LONGEST_UNCHECKED_LINE = 2 ** 20;

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function checkDepth(json: ByteText): void {
  if (json.length > MOST_DEPTH && depthOf(json) > MOST_DEPTH) {
    throw new RowError("the row is nested deeper than the limit of 1,000 levels");
  }
}

function parseObject(json: ByteText): JsonObject {
  let fault = "it holds no object";
  try {
    const value: unknown = JSON.parse(json);
    if (isObject(value)) return value;
  } catch (error) {
    fault = decode((error as Error).message);
  }
  if (/^\s*\[/.test(json)) fault = "jq -c '.[]' converts an array";
  throw new RowError(`it is not JSON Lines, with one whole object on each line (${fault})`);
}

/** A line is parsed with one character for each byte, so text in any encoding comes out as it went in. */
export class JsonLinesReader extends LineReader {
  /** The keys to look up, once the first row has given column numbers their meaning. */
  private names: ByteText[] | undefined;
  private readonly neverFound = new Set(this.source.wanted);
  /** For the message about a column that no row has. */
  private readonly knownNames = new Set<ByteText>();
  private readonly looseNames = new Map<ByteText, string>();

  protected readLine(start: number, end: number): boolean {
    const line = this.text.slice(start, end);
    const hasEscapes = line.includes("\\u");
    const json = hasEscapes ? withEscapesAsBytes(line) : line;
    if (json.length > LONGEST_UNCHECKED_LINE) checkDepth(json);
    const object = parseObject(json);
    this.names ??= this.namesIn(keysInOrder(json));
    const { names, neverFound } = this;
    let exact: JsonObject | undefined;
    for (let field = 0; field < names.length; field++) {
      let value = this.lookUp(object, names[field]);
      if (neverFound.size > 0 && value !== undefined) neverFound.delete(this.source.wanted[field]);
      if (field === 0) this.sink.fields.firstIsNumber = typeof value === "number";
      const isNested = typeof value === "object" && value !== null;
      if (isNested) checkDepth(json);
      if (isNested || typeof value === "number") {
        exact ??= MANY_DIGITS.test(json) ? parseObject(withLongNumbersQuoted(json)) : object;
        if (exact !== object) value = this.lookUp(exact, names[field]);
      }
      const text = isNested ? JSON.stringify(value) : `${value ?? ""}`;
      this.sink.fields.setText(field, hasEscapes ? withHalvesAsBytes(text) : text);
    }
    if (neverFound.size > 0) this.noteNames(object);
    return true;
  }

  override finish(): void {
    const [absent] = this.neverFound;
    if (this.names && absent) throw unknownColumn(this.source.path, absent, [...this.knownNames].map(decode));
  }

  /** Rows need not agree on their order, so a column's number means its place in the first. */
  private namesIn(firstKeys: readonly ByteText[]): ByteText[] {
    return this.source.wanted.map(({ name }) =>
      isNumber(name) && !firstKeys.includes(name) ? (firstKeys[Number(name) - 1] ?? name) : toByteText(name),
    );
  }

  private noteNames(object: JsonObject): void {
    for (const key of Object.keys(object)) if (this.knownNames.size < MOST_NAMES_LISTED) this.knownNames.add(key);
  }

  /** By exact name, by name in any case, or by a dotted path into nested objects. */
  private lookUp(object: JsonObject, name: ByteText): unknown {
    if (Object.hasOwn(object, name)) return object[name];
    const loose = this.loosen(name);
    for (const key in object) if (this.loosen(key) === loose) return object[key];
    const dot = name.indexOf(".");
    const inner = dot < 0 ? undefined : this.lookUp(object, name.slice(0, dot));
    return isObject(inner) ? this.lookUp(inner, name.slice(dot + 1)) : undefined;
  }

  private loosen(name: ByteText): string {
    let loose = this.looseNames.get(name);
    if (loose === undefined) {
      loose = looseName(decode(name));
      if (this.looseNames.size < MOST_NAMES_REMEMBERED) this.looseNames.set(name, loose);
    }
    return loose;
  }
}
