import { defineConfig } from "vitest/config";

// This runs every job of the benchmark and every peer, so it stays out of `npm test`.
export default defineConfig({
  test: {
    include: ["whole/*.test.ts"],
    globalSetup: "../../tooling/testing/src/run-folder.ts",
    testTimeout: 900_000,
    hookTimeout: 120_000,
  },
});
