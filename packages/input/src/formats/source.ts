import { nameOf } from "../errors";
import type { InputOptions, Wanted } from "../options";

/** One file that is being read: what is asked of it, and where its faults are reported. */
export class Source {
  readonly path: string;
  readonly wanted: readonly Wanted[];
  readonly options: InputOptions;
  /** For a warning about the file as a whole. */
  readonly report: (message: string) => void;
  private readonly warnedOf = new Set<string>();

  constructor(path: string, wanted: readonly Wanted[], options: InputOptions, report: (message: string) => void) {
    this.path = path;
    this.wanted = wanted;
    this.options = options;
    this.report = report;
  }

  place(line: number): string {
    return `${nameOf(this.path)}:${line}`;
  }

  hasWarned(topic: string): boolean {
    return this.warnedOf.has(topic);
  }

  /** Only a file's first warning on each topic is given. */
  warn(topic: string, line: number, message: string): void {
    if (this.hasWarned(topic)) return;
    this.warnedOf.add(topic);
    this.report(`${this.place(line)}: ${message}`);
  }
}
