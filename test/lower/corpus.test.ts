import { describe, expect, test } from "vitest";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { importTools } from "../support/contracts.js";
import { corpus, corpusServers, readCorpusLines } from "../support/corpus.js";
import { faultsOfAnthropicRequest } from "../support/dialect-checker.js";
import { loweringFaults, samplesOf, wireOf } from "../support/lowering.js";

const SAMPLES = 6;

describe.runIf(corpus)("real tools", () => {
  test("all are legal in every dialect, strict within its limits, and lose no sample", async () => {
    const faults = [];
    let count = 0;
    for (const server of corpusServers()) {
      const contracts = (await importTools(server.tools)).tools.map(({ versions }) => versions[0]);
      count += contracts.length;
      for (const contract of contracts) {
        const samples = samplesOf(contract.input, SAMPLES);
        if (samples.length < SAMPLES) faults.push(`${contract.name}: too few samples`);
        faults.push(...loweringFaults(contract, samples));
      }
      const listed = contracts.map((contract) => ({
        wire: wireOf(contract, "anthropic"),
        write: contract.policy.idempotency.class !== "read_only",
      }));
      faults.push(
        ...faultsOfAnthropicRequest(toolList("anthropic", listed)).map((limit) => `${server.name}: ${limit}`),
      );
    }
    expect(faults).toEqual([]);
    expect(count).toBe(1400);
  });

  test("valid real calls are accepted, and come back unchanged", async () => {
    const byTool = new Map();
    for (const call of readCorpusLines("calls.jsonl")) {
      const key = JSON.stringify(call.tool);
      byTool.set(key, [...(byTool.get(key) ?? []), call]);
    }
    const faults = [];
    for (const calls of byTool.values()) {
      const [{ versions }] = (await importTools([calls[0].tool])).tools;
      const valid = calls.filter((call) => call.valid).map((call) => call.arguments);
      const refused = valid.filter((value) => !validatorFor(versions[0].input).accepts(value));
      faults.push(...refused, ...loweringFaults(versions[0], valid));
    }
    expect(faults).toEqual([]);
    expect(byTool.size).toBeGreaterThan(100);
  });
});
