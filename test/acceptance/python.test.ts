import { expect, test } from "vitest";
import { parse } from "yaml";
import { changedSamples } from "../python/round-trip.js";
import { describeInPython, findingsOf, pythonProject } from "../python/support.js";
import { importTools } from "../support/contracts.js";
import { corpus, corpusServers } from "../support/corpus.js";

describeInPython("the corpus in Python", () => {
  test.runIf(corpus)("imports, passes ruff and strict pyright, and changes no sample", async () => {
    const contracts = [];
    for (const server of corpusServers())
      for (const [path, text] of (await importTools(server.tools)).files) {
        if (!path.endsWith(".yaml")) continue;
        const contract = parse(text);
        // Servers have tools of one name.
        contracts.push({ ...contract, name: `tool_${contracts.length}`, backend: { name: "py" } });
      }
    expect(contracts).toHaveLength(1400);
    const root = await pythonProject(contracts);
    expect(await findingsOf(root, "ruff")).toBe("");
    expect(await findingsOf(`${root}/py`, "pyright")).toBe("");
    expect(await findingsOf(root, "pyright", ["client"])).toBe("");
    expect(await changedSamples(root, 6)).toEqual({ sent: 8400, changed: [], changedInClient: "" });
  });
});
