import type { Cell, RowsAnswer } from "../api";
import { textResponse } from "./responses";

/** Without it, Excel reads the file in the computer's own code page. */
const BYTE_ORDER_MARK = "\ufeff";

/**
 * A spreadsheet that parts cells at semicolons ignores the quotes, so a formula could start after one of those too.
 * One for Chinese or Japanese also takes the signs' wide forms.
 */
const FORMULA_START = /^(?=[\s'])|(?<=^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function cellOf(value: Cell): string {
  if (typeof value !== "string") return `${value ?? ""}`;
  const text = value.replace(FORMULA_START, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvResponse({ columns, rows }: RowsAnswer<Record<string, Cell>>, name: string): Response {
  const lines = [columns, ...rows.map((row) => columns.map((column) => cellOf(row[column])))];
  const file = encodeURIComponent(`${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`);
  return textResponse(BYTE_ORDER_MARK + lines.map((cells) => `${cells.join(",")}\r\n`).join(""), "text/csv", {
    "content-disposition": `attachment; filename*=UTF-8''${file}`,
  });
}
