import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { configDefaults, defineConfig } from "vitest/config";
import { cataloguePage } from "./scripts/catalogue-plugin.js";
import { handlebars } from "./scripts/handlebars-plugin.js";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const ALL = ["test/**/*.test.ts", "generated/*.test.ts", "example/assistant/generated/*.test.ts"];
const ELSEWHERE = [...configDefaults.exclude, "test/platforms/**", "test/acceptance/**"];

/** What `npm test` leaves to `npm run test:long`: corpora, simulations, browsers, installs and many processes. */
const LONG = [
  "**/{corpus,recordings,ai-recordings}",
  "adapters/{agents,langchain}-*",
  "adapters/mcp-{conformance,example,progress,schemas}",
  "arguments/slow-patterns",
  "cache/random-edits",
  "catalogue/{backends,browser,changes,command,eval,graph,metadata,navigation}",
  "emit/{conventions,emitters,public-api}",
  "eval/{command,providers}",
  "fuzz/fuzz",
  "gateway/races",
  "import/module/*",
  "init/init",
  "ledger/{approvals,commands,faults,forget,format,large,postgres,releases,side-effects,sqlite}",
  "lint/{command,one-mode,own-rules}",
  "lower/round-trip",
  "mcp-backend/{import,limits,official,stdio}",
  "package/{install,readme,telemetry}",
  "providers/{properties,types}",
  "releases/lifecycle",
  "results/sdk-types",
  "serve/{http,stdio}",
  "simulation/simulation",
  "suites/{classes,conformance,executor-checks,projects,replay}",
  "values/{defaults,matcher}",
  "versions/{bump,compare,deploy,evolution,releases,rename,soundness}",
].map((files) => `test/${files}.test.ts`);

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
    // The default is one fewer than there are cores, which on two is no parallelism at all.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      { extends: true, test: { name: "quick", include: ALL, exclude: [...ELSEWHERE, ...LONG] } },
      { extends: true, test: { name: "long", include: LONG, exclude: ELSEWHERE } },
    ],
  },
});
