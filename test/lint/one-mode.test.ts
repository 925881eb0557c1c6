import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { importTools, lint } from "../../generator/index.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { tempDirectory, writeFiles } from "../support/project.js";

/** Import mends what broken-schema finds, so a contract cannot have it. */
async function findings(root, paths) {
  const { diagnostics } = await lint({ root, paths, preset: "strict" });
  return diagnostics
    .filter(({ code, tools }) => tools.length > 0 && code !== "broken-schema")
    .map(({ code, severity, tools, field }) => [code, severity, tools.join(), field].join(" "))
    .sort();
}

async function expectSame(root, name) {
  const ofList = await findings(root, ["tools.json"]);
  await importTools({ root, file: "tools.json" });
  expect(await findings(root, []), name).toEqual(ofList);
  return ofList.length;
}

test("a list and the contracts that import makes of it get the same findings", async () => {
  const root = tempDirectory();
  const properties = {
    timeout: { type: "integer", description: "How long to wait.", default: null },
    speed: { anyOf: [{ type: "string" }, { type: "null" }], description: "One of slow or fast." },
  };
  const tools = ["get_order", "fetch_order", "delete_order"].map((name) => ({
    name,
    description: "Read one order with its items.",
    inputSchema: { type: "object", properties },
  }));
  writeFiles(root, { "tools.json": { tools } });
  expect(await expectSame(root, "tools.json")).toBeGreaterThan(6);
});

describe.runIf(corpus)("real tool lists", () => {
  test("get the same findings before and after import", { timeout: 300_000 }, async () => {
    let compared = 0;
    for (const { name, path } of corpusServers()) {
      const root = tempDirectory();
      copyFileSync(path, join(root, "tools.json"));
      compared += await expectSame(root, name);
    }
    expect(compared).toBeGreaterThan(1000);
  });
});
