import { expect, it } from "vitest";
import { toolc, tsc } from "../support/command.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { tempProject } from "../support/project.js";

it.runIf(corpus)(
  "imports, compiles and type-checks every corpus tool with an object root",
  { timeout: 900_000 },
  () => {
    // One project, so that tsc runs once. The prefix keeps servers apart, and leaves the rest of a name as it is.
    const tools = corpusServers().flatMap((server, index) =>
      server.tools
        .filter((tool) => tool.inputSchema?.type === "object")
        .map((tool) => ({ ...tool, name: `s${index}_${tool.name}` })),
    );
    const root = tempProject({ "tools.json": { tools } });
    expect(toolc(root, ["import", "tools.json"]).status).toBe(0);
    const { status, stdout } = toolc(root, ["generate"]);
    expect(status, stdout.slice(0, 4000)).toBe(0);
    expect(stdout).toContain("Compiled 1400 tools");
    expect(tsc(root, { types: [], lib: ["es2023", "webworker"] })).toBe("");
  },
);
