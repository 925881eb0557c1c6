import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// These tests need Prism and FastAPI or take minutes, so `npm test` leaves them to `npm run test:acceptance`.
export default defineConfig({
  ...base,
  test: {
    root: import.meta.dirname,
    include: ["*.test.ts"],
    maxConcurrency: 3,
    testTimeout: 900_000,
    hookTimeout: 300_000,
  },
});
