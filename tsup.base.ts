import type { Options } from "tsup";

/** How every library is built: ESM, CommonJS and types, with the private @pds/checks folded in. */
export function library(entry: Options["entry"]): Options {
  return {
    entry,
    format: ["esm", "cjs"],
    platform: "neutral",
    target: "es2022",
    dts: { resolve: ["@pds/checks"] },
    noExternal: ["@pds/checks"],
    // Inlines constants, which esbuild would otherwise turn into variables that hot loops have to load.
    minifySyntax: true,
    clean: true,
    esbuildOptions(options, { format }) {
      // Jest cannot run import() inside CommonJS without a flag, so that build uses require().
      if (format === "cjs") options.supported = { "dynamic-import": false };
    },
  };
}
