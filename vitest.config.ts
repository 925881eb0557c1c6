import { fileURLToPath } from "node:url";
import { configDefaults, defineConfig } from "vitest/config";
import { cataloguePage } from "./scripts/catalogue-plugin.js";
import { handlebars } from "./scripts/handlebars-plugin.js";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  plugins: [handlebars, cataloguePage],
  resolve: {
    alias: [
      { find: /^toolc$/, replacement: source("generator/index.ts") },
      { find: /^toolc\/runtime$/, replacement: source("runtime/index.ts") },
      { find: /^toolc\/host$/, replacement: source("runtime/gateway/host.ts") },
      { find: /^toolc\/([\w-]+)$/, replacement: source("runtime/$1/index.ts") },
    ],
  },
  test: {
    include: ["test/**/*.test.ts", "generated/*.test.ts", "example/assistant/generated/*.test.ts"],
    exclude: [...configDefaults.exclude, "test/platforms/**", "test/acceptance/**"],
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
