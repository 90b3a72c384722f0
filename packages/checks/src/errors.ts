/** Why a call failed, when the cause is not a bad argument. */
export type ErrorCode = "PDS_CORRUPT" | "PDS_UNSUPPORTED_VERSION" | "PDS_INCOMPATIBLE" | "PDS_FULL";

/** Recognise it by `code`: each package bundles its own copy, so there is no class to test against. */
export interface PdsError extends Error {
  code: ErrorCode;
}

export function pdsError(code: ErrorCode, message: string): PdsError {
  return Object.assign(new Error(message), { code });
}

export function corrupt(message: string): PdsError {
  return pdsError("PDS_CORRUPT", message);
}

export function incompatible(message: string): PdsError {
  return pdsError("PDS_INCOMPATIBLE", message);
}

/** A short rendering of any value, for the "got ..." part of a message. It never calls the value's own methods. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (Object(value) !== value) return String(value);
  const type = Object.prototype.toString.call(value);
  return type === "[object Promise]" ? "a Promise (await it)" : type;
}
