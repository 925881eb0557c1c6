import { describe, expect, test } from "vitest";
import { loadConfig } from "../../../generator/config/config.js";
import { readDestination } from "../../../generator/import/destination.js";
import { readOpenApi } from "../../../generator/import/openapi/read.js";
import { planImport } from "../../../generator/import/plan-import.js";
import { Sources } from "../../../generator/load/sources.js";
import { dialectFor } from "../../../generator/lower/dialects.js";
import { lowerTool } from "../../../generator/lower/lower-tool.js";
import { corpus } from "../../support/corpus.js";
import { tempDirectory } from "../../support/project.js";
import { corpusDescriptions } from "./descriptions.js";

describe.runIf(corpus)("real descriptions", () => {
  test.each(corpus ? corpusDescriptions() : [])(
    "every operation of %s imports, with few warnings, and is strict for OpenAI",
    async (file) => {
      const sources = new Sources(tempDirectory());
      const { config } = loadConfig(sources);
      const source = await readOpenApi({ file }, { sources, config, folder: "contracts" });
      const { contracts, findings } = planImport(
        sources,
        source,
        readDestination(sources, "contracts"),
        config,
      );
      expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
      expect(new Set(findings.map(({ message }) => message)).size).toBeLessThan(10);
      expect(contracts.length).toBe(Math.max(1, source.tools.length));
      const openai = dialectFor("openai");
      expect(
        contracts
          .filter((contract) => !lowerTool(contract, openai, () => 1).wire.strict)
          .map(({ name }) => name),
      ).toEqual([]);
    },
    120_000,
  );
});
