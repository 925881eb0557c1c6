// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../generator/config/config.js";
import { tsconfigFor } from "../../generator/config/tsconfig.js";
import { hasErrors } from "../../generator/diagnostics/finding.js";
import { withBackends } from "../../generator/import/add-backends.js";
import { serversOf } from "../../generator/import/mcp/servers.js";
import { inheritedWay, printRecord, readRecord } from "../../generator/import/record.js";
import { match, readBaseline } from "../../generator/lint/baseline.js";
import { Sources } from "../../generator/load/sources.js";
import { planListed } from "../../generator/write/listed.js";
import { inMemory, jsonLike, orUsageError, outcomeOf, scratch, yamlLike } from "./files.js";
import { mutateText } from "./mutate.js";

const CONFIG = {
  backends: {
    api: { url: "https://shop.example/v1", headers: { Authorization: "Bearer ${KEY}" }, maxBytes: 9 },
    login: {
      url: "${URL}",
      oauth: { tokenUrl: "https://shop.example/t", clientId: "a", clientSecret: "${S}" },
    },
    files: { command: "server", args: ["."], env: { KEY: "${KEY}" } },
    remote: { mcp: "https://shop.example/mcp" },
    local: { python: "app" },
  },
  serve: {
    hosts: ["tools.example"],
    tokens: [{ token: "${TOKEN}", principal: "ada", tags: "all", context: { account: 1 } }],
    jwt: { issuer: "https://id.example", audience: "tools", context: { account: "org" } },
  },
  python: { client: "client" },
  emitters: [{ module: "emit.js", out: "out", options: { a: 1 } }],
  accepted: [{ tool: "a", code: "safety-weakened", finding: "f", reason: "Meant." }],
  importExtension: "js",
  tests: "jest",
};
const ADDED = { added: { url: "https://added.example" } };

export const configTarget = () => ({
  make: (random) => yamlLike(random, CONFIG),
  check: orUsageError((text) => {
    const sources = inMemory({ "toolc.yaml": text });
    const { config, findings } = loadConfig(sources);
    if (!hasErrors(findings)) {
      const edited = loadConfig(inMemory({ "toolc.yaml": withBackends(sources.open("toolc.yaml"), ADDED) }));
      assert.deepEqual(edited.config, { ...config, backends: { ...config.backends, ...ADDED } });
    }
    return outcomeOf(findings, sources);
  }),
});

const MCP_JSON = {
  mcpServers: {
    files: { command: "server", args: ["--token", "a1b2", "${workspaceFolder}"], env: { A: "${env:A:-b}" } },
    remote: { type: "http", url: "https://a:b@shop.example/mcp", headers: { "X-Key": "${input:key}" } },
    old: { command: "server", envFile: "none.env", cwd: ".", disabled: false },
  },
};

/** Only the settings are read: no server is started or called. */
export const mcpJsonTarget = () => ({
  make: (random) => jsonLike(random, MCP_JSON),
  check: orUsageError((text) => {
    const sources = inMemory({ "mcp.json": text });
    const servers = serversOf({ file: "mcp.json" }, { sources, config: loadConfig(sources).config });
    return servers.some((server) => "settings" in server) ? "accepted" : "refused";
  }),
});

const IMPRINT = { request: "GET /a", text: "1a", input: "2b", output: "3c", effect: "4d" };
const FROM = { file: "api.yaml", backend: "api", context: ["account"], writes: "repeatable" };
const RECORD = [{ from: FROM, server: "5e", imported: { a: IMPRINT }, others: ["b"] }];

export const recordTarget = () => ({
  make: (random) => jsonLike(random, RECORD),
  check(text) {
    const read = (sources) => ({ sources, ...readRecord(sources, "contracts") });
    const { sources, record, findings } = read(inMemory({ "contracts/_imports.json": text }));
    inheritedWay(record, { backends: { api: {} } }, "api.yaml", {});
    assert.deepEqual(read(inMemory({ "contracts/_imports.json": printRecord(record) })).record, record);
    return outcomeOf(findings, sources);
  },
});

const BASELINE = { contracts: { a: ["vague-purpose", "missing-field-description id"], "*": ["too-many"] } };

export const baselineTarget = () => ({
  make: (random) => yamlLike(random, BASELINE),
  check(text) {
    const [sources, findings] = [inMemory({ "toolc-lint-baseline.yaml": text }), []];
    for (const entries of readBaseline(sources, findings)?.values() ?? []) {
      assert(entries.every(({ fault }) => typeof fault === "string"));
      const found = entries.map((entry) => ({ entry }));
      assert.deepEqual(match(found, entries), { fresh: [], unused: [] });
    }
    return outcomeOf(findings, sources);
  },
});

const TSCONFIG = {
  extends: ["./base.json"],
  compilerOptions: { module: "nodenext", moduleResolution: "nodenext", outDir: "out", paths: { a: ["b"] } },
  references: [{ path: "./base.json" }],
  include: ["src/**/*"],
  exclude: ["out"],
  files: [],
};

export function tsconfigTarget() {
  const { root, close } = scratch();
  writeFileSync(join(root, "base.json"), '{ "include": ["generated"] }');
  return {
    make: (random) => jsonLike(random, TSCONFIG),
    check(text) {
      writeFileSync(join(root, "tsconfig.json"), text);
      const [sources, findings] = [new Sources(root), []];
      const project = tsconfigFor(sources, "tsconfig.json", "generated/index.ts", findings);
      assert.equal(project === undefined, hasErrors(findings));
      return outcomeOf(findings, sources);
    },
    close,
  };
}

const LIST_TOKENS = [..."\n\r/\\.# \0", "\n../", "\ntools\n", "\n../outside\n", "x".repeat(300)];

export function listedTarget() {
  const { root, close } = scratch();
  mkdirSync(join(root, "out/tools"), { recursive: true });
  for (const path of ["outside", "out/a.txt", "out/tools/b.txt"]) writeFileSync(join(root, path), "old");
  return {
    make: (random) => mutateText(random, "# A list.\na.txt\ntools/b.txt\n", LIST_TOKENS),
    check(text) {
      writeFileSync(join(root, "out/.toolc-files"), text);
      const { changes, diagnostics } = planListed(root, "out", [{ path: "a.txt", text: "new" }]);
      for (const { path } of changes) assert([".toolc-files", "a.txt", "tools/b.txt"].includes(path), path);
      return diagnostics.length > 0 ? "refused" : "accepted";
    },
    close,
  };
}
