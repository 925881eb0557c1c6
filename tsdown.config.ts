import { defineConfig, type UserConfig } from "tsdown";
import { cataloguePage } from "./scripts/catalogue-plugin.js";
import { handlebars } from "./scripts/handlebars-plugin.js";
import { notices } from "./scripts/notices-plugin.js";
import { sourceHash } from "./scripts/source-hash.js";
import { trim } from "./scripts/trim-plugin.js";

// One build for all entry points, so that they share one copy of the runtime.
const modules = {
  entry: {
    cli: "generator/cli/main.ts",
    index: "generator/index.ts",
    "inspect-module": "generator/import/module/inspect-module.ts",
    lint: "generator/lint/index.ts",
    runtime: "runtime/index.ts",
    testing: "runtime/testing/index.ts",
    ledger: "runtime/ledger/index.ts",
    postgres: "runtime/postgres/index.ts",
    host: "runtime/gateway/host.ts",
    mcp: "runtime/mcp/index.ts",
    http: "runtime/http/index.ts",
    "mcp-client": "runtime/mcp-client/index.ts",
    python: "runtime/python/index.ts",
    wrap: "runtime/wrap/index.ts",
    ai: "runtime/ai/index.ts",
    agents: "runtime/agents/index.ts",
    langchain: "runtime/langchain/index.ts",
  },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: true,
  define: { TOOLC_SOURCE_HASH: JSON.stringify(sourceHash()) },
  // Libraries among the devDependencies are bundled: loading them file by file took longer than a small build.
  deps: { onlyBundle: false },
  plugins: [handlebars, cataloguePage, trim, notices],
  outputOptions: {
    // It would put `createRequire(import.meta.url)` in a chunk that the runtime loads, which fails in a bundle.
    polyfillRequire: false,
    chunkFileNames: "chunks/[name]-[hash].js",
    // Left alone, the runtime is split by which commands use each part, and an application loads 28 files.
    codeSplitting: {
      groups: [
        { name: "values", test: /runtime[\\/](core|values)[\\/](?!sample|random)[\w-]+\.ts$/, priority: 1 },
        {
          name: "gateway",
          test: /runtime[\\/](arguments|results|providers|ledger|gateway([\\/]\w+)?)[\\/](?!host\.|prune\.)[\w-]+\.ts$/,
        },
      ],
    },
  },
  checks: { pluginTimings: false },
} satisfies UserConfig;

// For jest, which cannot require an ES module. Node and bundlers take the build above even for `require`.
const { cli: _cli, index: _index, lint: _lint, "inspect-module": _inspect, ...runtime } = modules.entry;
const commonJs: UserConfig = {
  ...modules,
  entry: runtime,
  format: "cjs",
  outDir: "dist/cjs",
  plugins: [],
  checks: { ...modules.checks, legacyCjs: false },
  outputOptions: {
    ...modules.outputOptions,
    chunkFileNames: "chunks/[name]-[hash].cjs",
    dynamicImportInCjs: false,
  },
};

export default defineConfig([modules, commonJs]);
