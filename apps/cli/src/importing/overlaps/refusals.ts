import { DAY } from "@pds/calendar";
import { InputError } from "@pds/input";

const AS_WRITTEN = "Import files as they were written, and not joined, cut or sorted";
const NEW_SOURCE = "If its rows are another server's, import it alone, now and later, with --source and a new name";
const OTHER_WHERE = "To change --where, import into a new store";

export function differing(file: string): InputError {
  const fault = "it starts like a file that was imported before, and then differs, or --where does";
  return new InputError(
    `${file}: ${fault}, so it cannot be told which rows are new. ${AS_WRITTEN}. ${OTHER_WHERE}. ${NEW_SOURCE}`,
  );
}

export function shorter(file: string, rows: number, loadedRows: number): InputError {
  const fault = `it starts like a file that was imported before, but has ${rows} rows to that one's ${loadedRows}`;
  const advice = "If it is an earlier copy, leave it out, and give the longer one";
  return new InputError(`${file}: ${fault}, so it cannot be told whether any are new. ${advice}. ${NEW_SOURCE}`);
}

export function overlapping(file: string, day: number): InputError {
  const [when] = new Date(day * DAY).toISOString().split("T");
  const fault = `it has rows that were imported before from another file, such as some of ${when} (UTC)`;
  const advice = `${AS_WRITTEN}; one that has come joined to another must come so again`;
  return new InputError(`${file}: ${fault}, and they would count twice. ${advice}. ${NEW_SOURCE}`);
}

export function importedUnnamed(file: string): InputError {
  const fault = "it has rows that were imported before without --source, and they would count twice";
  return new InputError(`${file}: ${fault}. Give --source only the files of another server. ${OTHER_WHERE}`);
}
