import { defineConfig } from "vitest/config";

// These tests install whole platforms, so `npm test` leaves them to `npm run test:platforms`.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["*.test.ts"],
    globalSetup: "./pack.ts",
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
