import { RowError } from "../errors";
import type { Wanted } from "../options";
import { quoted } from "../text/byte-text";

/** From 12 digits on a spreadsheet saves a number as it shows it. Larger ones than these are measurements. */
const SCIENTIFIC = /^\d(?:[.,](\d+))?E\+0?(1[1-9]|2[01])$/;
const CAPITAL_E = 69;

/** Ids that have lost their last digits would count as one. */
export function refuseRoundedId(bytes: Buffer, start: number, end: number, { name }: Wanted): void {
  if (end - start < "1E+11".length || (bytes[end - 4] !== CAPITAL_E && bytes[end - 5] !== CAPITAL_E)) return;
  const [text, fraction = "", power] = SCIENTIFIC.exec(bytes.toString("latin1", start, end)) ?? [];
  if (text === undefined || fraction.length >= Number(power)) return;
  const advice = `Export the column as text, or leave such rows out with --where '${name}!~E\\+'`;
  throw new RowError(
    `${quoted(text)} is an id that a spreadsheet has rounded, so different ones look alike. ${advice}`,
  );
}
