// The text of a Parquet value, as an export to CSV has it, so that both give the same keys.

import type { ParquetParsers, SchemaElement } from "hyparquet";
import type { ByteText } from "../../text/byte-text";

const NANOSECONDS = 1_000_000_000n;
const UNITS = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };

/** Without a zone, since only the column knows whether it is UTC. */
function timeText(nanoseconds: bigint): string {
  const fraction = ((nanoseconds % NANOSECONDS) + NANOSECONDS) % NANOSECONDS;
  const date = new Date(Number((nanoseconds - fraction) / 1_000_000n));
  // Some programs store infinity as the largest number.
  if (Number.isNaN(date.getTime())) return `${nanoseconds}ns`;
  const digits = fraction === 0n ? "" : `.${`${fraction}`.padStart(9, "0").replace(/0+$/, "")}`;
  return date.toISOString().replace("T", " ").replace(".000Z", digits);
}

function byteTextOf(bytes: Uint8Array): ByteText {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

/** The library's own would round times to milliseconds, and make one character of all bytes that are not UTF-8. */
export const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (count) => timeText(count * 1_000_000n),
  timestampFromMicroseconds: (count) => timeText(count * 1000n),
  timestampFromNanoseconds: timeText,
  dateFromDays: (days) => timeText(BigInt(days) * 86_400n * NANOSECONDS).split(" ")[0],
  stringFromBytes: byteTextOf,
  jsonFromBytes: byteTextOf,
};

/** A decimal is stored as an integer, or as the bytes of one. */
function decimalText(stored: unknown, scale: number): string {
  const bytes =
    typeof stored === "string" ? Buffer.from(stored, "latin1") : stored instanceof Uint8Array && Buffer.from(stored);
  const value = bytes ? BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString("hex")}`)) : BigInt(`${stored}`);
  const digits = `${value < 0n ? -value : value}`.padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${value < 0n ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
}

/** The shortest text of a number of 32 bits, so that 0.1 is not 0.10000000149011612. */
function floatText(value: number): string {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return `${short}`;
  }
  return `${Number(value.toPrecision(9))}`;
}

export interface ValueType {
  isNumber: boolean;
  textOf(value: unknown): ByteText;
}

export function valueTypeOf({
  type,
  converted_type: converted,
  logical_type: logical,
  scale = 0,
}: SchemaElement): ValueType {
  if (logical?.type === "DECIMAL" || converted === "DECIMAL") {
    const places = logical?.type === "DECIMAL" ? logical.scale : scale;
    return { isNumber: true, textOf: (value) => decimalText(value, places) };
  }
  if (logical?.type === "TIMESTAMP" || converted?.startsWith("TIMESTAMP") || type === "INT96") {
    const isLocal = logical?.type === "TIMESTAMP" && !logical.isAdjustedToUTC;
    return { isNumber: false, textOf: (value) => `${value}${isLocal ? "" : "+00"}` };
  }
  if (logical?.type === "TIME" || converted?.startsWith("TIME_")) {
    const unit = logical?.type === "TIME" ? logical.unit : converted === "TIME_MILLIS" ? "MILLIS" : "MICROS";
    return { isNumber: false, textOf: (value) => timeText(BigInt(`${value}`) * UNITS[unit]).split(" ")[1] };
  }
  if (type === "FLOAT") return { isNumber: true, textOf: (value) => floatText(Number(value)) };
  const isNumber = type === "DOUBLE" || type === "INT32" || type === "INT64";
  return { isNumber, textOf: (value) => (value instanceof Uint8Array ? byteTextOf(value) : `${value}`) };
}

/** The library makes a double of a decimal, which rounds ids of 16 digits and more. Unmarked, it is left as it is stored. */
export function unmarkDecimal(element: SchemaElement): void {
  if (element.converted_type === "DECIMAL") element.converted_type = undefined;
  if (element.logical_type?.type === "DECIMAL") element.logical_type = undefined;
}
