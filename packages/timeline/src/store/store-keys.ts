import { exampleLabel, labelPattern, type Per } from "@pds/calendar";

/** A stored key, taken apart. */
export interface ParsedKey {
  readonly page: string;
  readonly label: string;
  /** Which spelling of the zone it has. */
  readonly spelling: number;
}

/** A counter's keys: `PREFIX:PAGE:PERIOD`, with `@ZONE` appended outside UTC so that zones never mix. */
export class StoreKeys {
  readonly prefix: string;
  /** A load's cursor is under the prefix too, so that whatever may reach or copies the counts does the same for it. */
  readonly cursorPrefixes: readonly string[];
  /** One for each spelling of the zone. The first is written, and the others only by a load that began under them. */
  private readonly suffixes: readonly string[];
  private readonly labelLength: number;
  private readonly labelPattern: RegExp;

  constructor(prefix: string, per: Per, zoneNames: Iterable<string>) {
    this.prefix = `${prefix}:`;
    this.suffixes = [...new Set(zoneNames)].map((name) => (name === "UTC" ? "" : `@${name}`));
    this.cursorPrefixes = this.suffixes.map((suffix) => `${this.prefix}pds-load:${per}${suffix}:`);
    this.labelLength = exampleLabel(per).length;
    this.labelPattern = labelPattern(per);
  }

  get spellings(): number {
    return this.suffixes.length;
  }

  keyOf(page: string, label: string, spelling = 0): string {
    return `${this.prefix}${page}:${label}${this.suffixes[spelling]}`;
  }

  /** The keys that may hold what a page had in a period. */
  keysOf(page: string, label: string): string[] {
    return this.suffixes.map((_, spelling) => this.keyOf(page, label, spelling));
  }

  cursorOf(source: bigint, spelling: number): string {
    return this.cursorPrefixes[spelling] + source.toString(16).padStart(16, "0");
  }

  /** A page's key may start as a cursor's does. */
  isCursor(key: string): boolean {
    return this.cursorPrefixes.includes(key.slice(0, -16)) && /^[\da-f]{16}$/.test(key.slice(-16));
  }

  /**
   * Undefined for a key of another zone or length of period. A page may hold colons and dates of its own,
   * so the key, which starts with the prefix, is read from its end.
   */
  parse(key: string): ParsedKey | undefined {
    for (let spelling = 0; spelling < this.spellings; spelling++) {
      const parsed = this.parseAs(key, spelling);
      if (parsed) return parsed;
    }
    return undefined;
  }

  private parseAs(key: string, spelling: number): ParsedKey | undefined {
    if (!key.endsWith(this.suffixes[spelling])) return undefined;
    const labelEnd = key.length - this.suffixes[spelling].length;
    const colon = labelEnd - this.labelLength - 1;
    if (colon < this.prefix.length || key[colon] !== ":") return undefined;
    const label = key.slice(colon + 1, labelEnd);
    return this.labelPattern.test(label) ? { page: key.slice(this.prefix.length, colon), label, spelling } : undefined;
  }
}
