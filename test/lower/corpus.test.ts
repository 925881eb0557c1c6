import { describe, expect, test } from "vitest";
import { importTools as importInto } from "../../generator/import/import.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { importTools, loadFolder } from "../support/contracts.js";
import { corpus, corpusPath, corpusServers, readCorpusLines } from "../support/corpus.js";
import { faultsOfAnthropicRequest } from "../support/dialect-checker.js";
import { loweringFaults, samplesOf, wireOf } from "../support/lowering.js";
import { tempDirectory } from "../support/project.js";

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

describe.runIf(corpus)("the largest operations of real APIs", () => {
  test.each([
    ["adyen-checkout-v71.yaml", ["post_payments", "post_sessions"]],
    ["paypal-orders-v2.json", ["orders_create", "orders_confirm"]],
    ["discord.json", ["create_interaction_response", "create_message"]],
    ["digitalocean/DigitalOcean-public.v2.yaml", ["apps_create", "apps_update"]],
  ])("%s: shrink to under half, stay strict, show every name and lose no sample", async (file, only) => {
    const root = tempDirectory();
    await importInto({ file: corpusPath("openapi", file), only, root });
    const contracts = (await loadFolder(root)).tools.map(({ versions }) => versions[0]);
    expect(contracts).toHaveLength(only.length);
    for (const contract of contracts) {
      expect(loweringFaults(contract, samplesOf(contract.input, SAMPLES))).toEqual([]);
      const words = new Set();
      forEachSchema(contract.input, ({ properties = [], enum: members = [] }) => {
        for (const { name, schema } of properties) if (schema.kind !== "never") words.add(name);
        for (const member of members) words.add(member);
      });
      for (const provider of ["openai", "mcp"]) {
        const [small, whole] = [contract, { ...contract, maxDefinitionBytes: undefined }].map((one) =>
          JSON.stringify(wireOf(one, provider).schema),
        );
        expect(small.length).toBeLessThan(whole.length / 2);
        expect([...words].filter((word) => !small.includes(word))).toEqual([]);
      }
    }
  });
});
