import { join } from "node:path";
import { expect, it } from "vitest";
import { toolc } from "../support/command.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { tempProject } from "../support/project.js";
import { conformance } from "./conformance/conformance.js";

it.runIf(corpus)("holds to the contract of every corpus tool", { timeout: 900_000 }, async () => {
  const tools = corpusServers().flatMap((server, index) =>
    server.tools
      .filter((tool) => tool.inputSchema?.type === "object")
      .map((tool) => ({ ...tool, name: `s${index}_${tool.name}` })),
  );
  const root = tempProject({ "tools.json": { tools } });
  expect(toolc(root, ["import", "tools.json"]).status).toBe(0);
  expect(toolc(root, ["generate"]).status).toBe(0);

  const { failed, passed } = await conformance((await import(join(root, "generated/index.ts"))).tools);
  expect(failed).toEqual([]);
  // For a few, no valid input can be made up.
  expect(passed.filter((name) => name.endsWith("> accepts")).length).toBeGreaterThan(0.99 * tools.length);
});
