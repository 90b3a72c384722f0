import { accessSync, constants } from "node:fs";
import { explainSystemError } from "../errors";

/** The files to read. A misspelt last one is reported before hours go into the first. */
export function inputsOf(files: readonly string[]): readonly string[] {
  for (const path of files) {
    try {
      if (path !== "-") accessSync(path, constants.R_OK);
    } catch (error) {
      throw explainSystemError(error, path);
    }
  }
  return files.length > 0 ? files : ["-"];
}
