/** Why a call failed, when the cause is not a bad argument. */
export type ErrorCode =
  "PDS_CORRUPT" | "PDS_UNSUPPORTED_VERSION" | "PDS_INCOMPATIBLE" | "PDS_FULL" | "PDS_UNAVAILABLE" | "PDS_MISSING";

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

/** A store did not answer. `cause` is its driver's error, if there was one. */
export function unavailable(message: string, cause?: unknown): PdsError {
  const error = new Error(message, cause === undefined ? {} : { cause });
  return Object.assign(error, { code: "PDS_UNAVAILABLE" as const });
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return (error as PdsError | undefined)?.code === code;
}

/** True for an error that pds has explained already. */
export function isCoded(error: unknown): boolean {
  return `${(error as PdsError | undefined)?.code}`.startsWith("PDS_");
}

/** Some errors have no message: a refusal by several addresses has only a code, and node-redis's timeout only a class. */
export function messageOf(error: unknown): string {
  if (typeof error !== "object" || error === null) return String(error);
  const { message, code } = error as { message?: unknown; code?: unknown };
  return `${message || code || error.constructor?.name}`;
}

/** Decodes a stored value, and names its key if that fails. */
export function decodeStored<T>(key: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    (error as Error).message = `Key ${JSON.stringify(key)}: ${(error as Error).message}`;
    throw error;
  }
}

/** Runs `action`, and gives its outcome as `Promise.allSettled` would. */
export function settle<T>(action: () => T): PromiseSettledResult<T> {
  try {
    return { status: "fulfilled", value: action() };
  } catch (reason) {
    return { status: "rejected", reason };
  }
}
