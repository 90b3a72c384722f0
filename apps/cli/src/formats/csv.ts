import type { Options } from "csv-parse";
import { parse } from "csv-parse/sync";
import type { ByteText } from "../text";

/** How a table separates its cells. */
export interface Style {
  delimiter: string;
  /** False for tab-separated text in which a quote is an ordinary character. */
  isQuoted: boolean;
}

/**
 * Spaces around a quoted field would make its quotes plain text. The parser's own trimming is no use here:
 * it also strips A0, which ends many UTF-8 characters.
 */
function tightened(text: ByteText, delimiter: string): ByteText {
  if (!text.includes(' "') && !text.includes('" ')) return text;
  const edge = `\\x${delimiter.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(new RegExp(`(?<=^|[\\n${edge}]) *("[^"]*(?:""[^"]*)*") *(?=[\\r\\n${edge}])`, "g"), "$1");
}

/** The records of whole lines, letting stray quotes and uneven rows pass unless `options` says otherwise. */
export function parseText(
  text: ByteText,
  { delimiter, isQuoted }: Style,
  options: Pick<Options, "relax_quotes" | "to" | "on_record"> = {},
): ByteText[][] {
  return parse(Buffer.from(isQuoted ? tightened(text, delimiter) : text, "latin1"), {
    delimiter,
    encoding: "latin1",
    record_delimiter: ["\r\n", "\n"],
    quote: isQuoted ? '"' : false,
    relax_quotes: true,
    relax_column_count: true,
    ...options,
  });
}

/** The text ended inside a quoted field, after `records` whole records. */
export function isUnclosedQuote(error: unknown): error is { records: number } {
  return (error as { code?: string }).code === "CSV_QUOTE_NOT_CLOSED";
}
