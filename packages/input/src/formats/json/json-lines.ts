import { isDigit, MINUS, QUOTE } from "../../bytes/ascii";
import { RowError, UsageError } from "../../errors";
import { type ByteText, decode, quoted, toByteText } from "../../text/byte-text";
import { isNumber, looseName, unknownColumn } from "../columns";
import { DOCKER_ADVICE } from "../format-reader";
import { LineReader } from "../line-reader";
import { JsonScanner } from "./json-scanner";
import { canonical, unescaped } from "./json-text";
import { RowPattern } from "./row-pattern";

const MOST_NAMES_LISTED = 100;
const MOST_NAMES_REMEMBERED = 10_000;
const PLAIN_INTEGER = /^[1-9]\d*$/;

export class JsonLinesReader extends LineReader {
  private readonly row = new JsonScanner();
  /** Finds the members of objects within the row. */
  private readonly inner = new JsonScanner();
  /** The keys to look up, once the first row has given column numbers their meaning. */
  private names: ByteText[] | undefined;
  private readonly neverFound = new Set(this.source.wanted);
  /** For the message about a column that no row has. */
  private readonly knownNames = new Set<ByteText>();
  private readonly looseNames = new Map<ByteText, string>();
  /** Where `lookUp` found its value. */
  private start = 0;
  private end = 0;
  private pattern: RowPattern | undefined;
  private scannedRows = 0;
  /** Making a pattern costs as much as scanning a thousand rows, so a file of many shapes gets few. */
  private nextPatternAt = 64;

  protected readLine(start: number, end: number): boolean {
    const found = this.pattern?.match(this.text, start, end);
    if (!this.pattern || !found) return this.scanLine(start, end);
    const { places } = this.pattern;
    for (let field = 0; field < places.length; field++) {
      const place = places[field];
      if (place === undefined) this.setField(field);
      else if (found[place] === undefined) this.setField(field, found[place + 1]);
      else this.setString(field, found[place]);
    }
    return true;
  }

  private scanLine(start: number, end: number): boolean {
    const { row, neverFound, text } = this;
    if (!row.scan(this.bytes, text, start, end)) {
      const advice = /^\s*\[/.test(text.slice(start, end)) ? " (jq -c '.[]' converts an array)" : "";
      throw new RowError(`it is not JSON Lines, with one whole object on each line${advice}`);
    }
    this.names ??= this.namesIn(this.rowKeys());
    const starts = this.names.map((name, field) => {
      const isFound = this.lookUp(row, name);
      if (isFound && neverFound.size > 0) neverFound.delete(this.source.wanted[field]);
      this.setField(field, isFound ? text.slice(this.start, this.end) : undefined);
      return isFound ? this.start - start : undefined;
    });
    if (++this.scannedRows === this.nextPatternAt) {
      this.pattern = RowPattern.of(text.slice(start, end), starts);
      this.nextPatternAt *= 2;
    }
    if (neverFound.size > 0 && this.knownNames.size < MOST_NAMES_LISTED) {
      for (const key of this.rowKeys()) this.knownNames.add(key);
    }
    return true;
  }

  override finish(): void {
    const [absent] = this.neverFound;
    if (absent && this.knownNames.has("log") && this.knownNames.has("stream")) {
      throw new UsageError(`${this.source.place(1)}: there is no column ${quoted(absent.name)}: ${DOCKER_ADVICE}`);
    }
    if (this.names && absent) throw unknownColumn(this.source.path, absent, [...this.knownNames].map(decode));
  }

  private setField(field: number, json: ByteText = "null"): void {
    const { fields } = this.sink;
    const first = json.charCodeAt(0);
    fields.isNumber[field] = isDigit(first) || first === MINUS;
    if (first === QUOTE) this.setString(field, unescaped(json.slice(1, -1)));
    else if (json === "null") fields.clear(field);
    else fields.setText(field, PLAIN_INTEGER.test(json) ? json : canonical(json));
  }

  private setString(field: number, text: ByteText): void {
    this.sink.fields.isNumber[field] = false;
    this.sink.fields.setText(field, text);
  }

  private keyAt({ members }: JsonScanner, at: number): ByteText {
    return unescaped(this.text.slice(members[at], members[at + 1]));
  }

  private rowKeys(): ByteText[] {
    return [...new Set(Array.from({ length: this.row.length / 4 }, (_, i) => this.keyAt(this.row, 4 * i)))];
  }

  /** Rows need not agree on their order, so a column's number means its place in the first. */
  private namesIn(firstKeys: readonly ByteText[]): ByteText[] {
    return this.source.wanted.map(({ name }) =>
      isNumber(name) && !firstKeys.includes(name) ? (firstKeys[Number(name) - 1] ?? name) : toByteText(name),
    );
  }

  /** By exact name, by name in any case, or by a dotted path into nested objects. */
  private lookUp(object: JsonScanner, name: ByteText): boolean {
    const at = this.memberNamed(object, name);
    if (at >= 0) {
      this.start = object.members[at + 2];
      this.end = object.members[at + 3];
      return true;
    }
    const dot = name.indexOf(".");
    if (dot < 0 || !this.lookUp(object, name.slice(0, dot))) return false;
    return this.inner.scan(this.bytes, this.text, this.start, this.end) && this.lookUp(this.inner, name.slice(dot + 1));
  }

  /** Of a key that is written twice the last counts, as in JSON.parse. */
  private memberNamed(object: JsonScanner, name: ByteText): number {
    const { members, length } = object;
    for (let at = length - 4; at >= 0; at -= 4) {
      if (members[at + 1] - members[at] === name.length && this.text.startsWith(name, members[at])) return at;
    }
    const loose = this.loosen(name);
    let alike = -1;
    for (let at = length - 4; at >= 0; at -= 4) {
      const key = this.keyAt(object, at);
      if (key === name) return at;
      if (this.loosen(key) === loose) alike = at;
    }
    return alike;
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
