import { expect, it } from "vitest";
import { toolc } from "../support/command.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { tempProject } from "../support/project.js";
import { vitest } from "./vitest.js";

it.runIf(corpus)("passes the generated tests of every corpus tool", { timeout: 900_000 }, () => {
  const tools = corpusServers().flatMap((server, index) =>
    server.tools
      .filter((tool) => tool.inputSchema?.type === "object")
      .map((tool) => ({ ...tool, name: `s${index}_${tool.name}` })),
  );
  const root = tempProject({ "tools.json": { tools } }, ["vitest"]);
  expect(toolc(root, ["import", "tools.json"]).status).toBe(0);
  const diagnostics = JSON.parse(toolc(root, ["generate", "--format", "json"]).stdout);
  const asked = diagnostics.filter(
    ({ code, message }) => code === "example-needed" && message.includes("input"),
  );

  const { status, failed, passed, skipped } = vitest(root);
  expect(failed).toEqual([]);
  expect(status).toBe(0);
  const accepting = (names) => names.filter((name) => name.endsWith("values at its bounds"));
  expect(accepting(skipped)).toHaveLength(asked.length);
  expect(accepting(passed)).toHaveLength(1400 - asked.length);
});
