import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/main.ts"],
  format: "esm",
  target: "node20",
  // The install from git runs this file directly.
  banner: { js: "#!/usr/bin/env node" },
  // A bundle's constants are variables, which V8 loads at each use. This puts their values into the readers' loops.
  minifySyntax: true,
  sourcemap: true,
  clean: true,
});
