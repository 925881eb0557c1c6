import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { importTools } from "../support/contracts.js";
import { corpus, corpusServers, readCorpusLines } from "../support/corpus.js";

const errorsOf = (diagnostics) => diagnostics.filter(({ severity }) => severity === "error");

describe.runIf(corpus)("real tools", () => {
  test("the 1,400 with an object root import and load whole, and the other 24 are named with the cause", async () => {
    let [imported, refused] = [0, 0];
    for (const server of corpusServers()) {
      const { tools, diagnostics } = await importTools(readFileSync(server.path, "utf8"));
      const sound = server.tools.filter(({ inputSchema }) => inputSchema?.type === "object");
      const causes = server.tools
        .filter((tool) => !sound.includes(tool))
        .map(({ name }) =>
          expect.stringMatching(`^${name} was not imported. Its input schema (is a string|is empty|lacks)`),
        );
      expect(
        errorsOf(diagnostics).map(({ message }) => message),
        server.name,
      ).toEqual(causes);
      for (const { name, outputSchema } of sound) {
        const [contract] = tools.find((tool) => tool.name === name).versions;
        expect(contract.output !== undefined, name).toBe(Boolean(outputSchema));
      }
      imported += tools.length;
      refused += causes.length;
    }
    expect([imported, refused]).toEqual([1400, 24]);
  });

  test("the tools of the recorded calls and edits import", async () => {
    const listed = [
      ...readCorpusLines("calls.jsonl").map(({ tool }) => tool),
      ...readCorpusLines("evolution.jsonl").flatMap(({ before, after }) => [before, after]),
    ];
    const distinct = [...new Map(listed.map((tool) => [JSON.stringify(tool), tool])).values()];
    // Many share a name, so each gets a number.
    const { tools, diagnostics } = await importTools(
      distinct.map((tool, index) => ({ ...tool, name: `${tool.name}_${index}` })),
    );
    expect(errorsOf(diagnostics)).toEqual([]);
    expect(tools).toHaveLength(distinct.length);
  });
});
