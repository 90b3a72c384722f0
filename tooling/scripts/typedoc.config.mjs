import { join } from "node:path";
import { LIBRARIES, publicEntriesOf, ROOT } from "./workspaces.mjs";

export default {
  name: "pds",
  entryPoints: LIBRARIES.flatMap((library) =>
    publicEntriesOf(library).map((entry) => join(ROOT, library.folder, "src", `${entry}.ts`)),
  ),
  tsconfig: join(ROOT, "tooling/scripts/tsconfig.packages.json"),
  out: join(ROOT, "api-reference"),
  readme: "none",
  excludeInternal: true,
  disableSources: true,
  treatWarningsAsErrors: true,
};
