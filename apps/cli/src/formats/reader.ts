import { nameOf } from "@pds/input";
import { UsageError } from "../errors";
import { type ByteText, quoted } from "../text";

/** A column that the command needs, and the option that named it. */
export interface Wanted {
  option: string;
  name: string;
}

export interface Row {
  /** One for each wanted column; empty where the row lacks it. */
  values: ByteText[];
  /** The row as it came, with its line end. */
  raw: ByteText;
  line: number;
}

/** Turns one file's text into rows. */
export interface RowReader {
  /** A table's header as it came, once it has been read. */
  header?: ByteText;
  /** Takes whole lines. */
  read(text: ByteText): Row[];
  /** Throws any error that only the end of the file shows. */
  finish(): void;
}

export function looseName(name: string): string {
  return name.normalize("NFC").trim().toLowerCase();
}

export function unknownColumn(path: string, { option, name }: Wanted, names: readonly string[]): UsageError {
  const known = names.slice(0, 50).map(quoted).join(", ") + (names.length > 50 ? ", ..." : "");
  return new UsageError(`${nameOf(path)}: ${option}: there is no column ${quoted(name)}. The columns are ${known}`);
}

/** A column's index, by its exact name, its name in any case, or its number from 1. */
export function findColumn(path: string, wanted: Wanted, names: readonly string[]): number {
  const indexes = [...names.keys()];
  const exact = indexes.filter((i) => names[i] === wanted.name);
  const matches = exact.length > 0 ? exact : indexes.filter((i) => looseName(names[i]) === looseName(wanted.name));
  if (matches.length > 1) {
    const numbers = matches.map((i) => i + 1).join(" and ");
    throw new UsageError(
      `${nameOf(path)}: ${wanted.option}: columns ${numbers} are both called ${quoted(wanted.name)}. Give a number`,
    );
  }
  const index = matches[0] ?? (/^\d+$/.test(wanted.name) ? Number(wanted.name) - 1 : -1);
  if (index < 0 || index >= names.length) throw unknownColumn(path, wanted, names);
  return index;
}

/** A reader for formats that have a row on each non-blank line. */
export function lineReader(valuesOf: (text: ByteText, line: number) => ByteText[], finish = (): void => {}): RowReader {
  let line = 0;
  return {
    read(text) {
      const rows: Row[] = [];
      for (let start = 0; start < text.length; ) {
        const raw = text.slice(start, text.indexOf("\n", start) + 1);
        start += raw.length;
        line++;
        if (/[^ \t\r\n]/.test(raw)) rows.push({ values: valuesOf(withoutLineEnd(raw), line), raw, line });
      }
      return rows;
    },
    finish,
  };
}

export function withoutLineEnd(raw: ByteText): ByteText {
  return raw.slice(0, raw.endsWith("\r\n") ? -2 : -1);
}
