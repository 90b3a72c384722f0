import { checkOptions, normalizeKey, oneOrMoreKeys, sharedStart } from "@pds/core";

/** One key, several, or all that start with some text, where `""` is every key. That last scans the store's keys. */
export type Keys = string | Iterable<string> | { startsWith: string };

function isStart(keys: Keys): keys is { startsWith: string } {
  return typeof keys === "object" && keys !== null && !(Symbol.iterator in keys) && "startsWith" in keys;
}

/** The pages that a call is about. */
export class Selection {
  /** As they were given, with any repeats. Empty if only their start was. */
  readonly given: readonly string[] = [];
  /** Undefined if only their start was given. */
  readonly named: ReadonlySet<string> | undefined = undefined;
  private knownStart: string | undefined = undefined;

  constructor(keys: Keys) {
    if (isStart(keys)) {
      checkOptions(keys, ["startsWith"]);
      this.knownStart = normalizeKey(keys.startsWith, "startsWith");
    } else {
      this.given = oneOrMoreKeys(keys);
      this.named = new Set(this.given);
    }
  }

  /** What they all start with, so that one scan finds them and little else. */
  get start(): string {
    this.knownStart ??= sharedStart(this.given);
    return this.knownStart;
  }

  get isEverything(): boolean {
    return !this.named && this.start === "";
  }

  has(page: string): boolean {
    return this.named ? this.named.has(page) : page.startsWith(this.start);
  }
}
