import { defineConfig } from "vitest/config";

// These take real measurements, of every job and every peer, so they stay out of `npm test`.
export default defineConfig({
  test: {
    include: ["whole/*.test.ts"],
    globalSetup: "../../tooling/testing/src/run-folder.ts",
    testTimeout: 900_000,
    hookTimeout: 120_000,
  },
});
