// The files of ../../page, bundled. tooling/scripts/built-page.mjs makes this module.

export interface BuiltFile {
  readonly text: string;
  /** A hash of the text. */
  readonly version: string;
}

export const script: BuiltFile;
export const style: BuiltFile;
export const icon: BuiltFile;
