// Prints the rows of a query between tabs. Its arguments are DuckDB's package, the query, and the file that $1 in it stands for.
import { createRequire } from "node:module";

interface Connection {
  runAndReadAll(query: string, values: string[]): Promise<{ getRows(): unknown[][] }>;
}

interface DuckDb {
  DuckDBConnection: { create(): Promise<Connection> };
}

const [name, query, file] = process.argv.slice(2);
// Unlike import, require looks in NODE_PATH, so that the package may be outside the checkout.
const { DuckDBConnection }: DuckDb = createRequire(import.meta.url)(name);
const result = await (await DuckDBConnection.create()).runAndReadAll(query, [file]);
console.log(
  result
    .getRows()
    .map((row) => row.join("\t"))
    .join("\n"),
);
