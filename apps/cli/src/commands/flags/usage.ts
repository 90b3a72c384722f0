import { UsageError } from "@pds/input";

/** Takes the packages' complaints about an argument as complaints about the command line. Other errors pass through. */
export function asUsage(error: unknown): unknown {
  if (!(error instanceof RangeError)) return error;
  const message = error.message.replaceAll("errorRate", "--error-rate").replace("timeZone", "--time-zone");
  return new UsageError(message.replace(/^(from|to) /, "--$1 "));
}

export function fromOptions<T>(build: () => T): T {
  try {
    return build();
  } catch (error) {
    throw asUsage(error);
  }
}
