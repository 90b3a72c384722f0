import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // No test measures time: these limits only end a hang, on however slow a machine.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // Built packages load natively. Vitest's module runner would slow their hot loops severalfold.
    server: { deps: { external: [/\/dist\//] } },
  },
});
