import { hostTask } from "toolc/host";
import { memoryLedger } from "toolc/runtime";
import { encodeCall, scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { brief, testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";
import { contract } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { object } from "../support/schemas.js";
import { compileWith } from "./compile.js";

const fields = (prefix, count, type) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${n}`, { type }]));
const look = contract("look", {
  input: object({ id: { type: "string" }, note: { type: "string" } }, ["id"]),
});
const usual = await compileWith([look]);
const openWith = ({ tools }, options) => testGateway(tools).open("t", options);

describe("one schema's optional fields and unions", () => {
  const wide = (name, optional, nullable) => {
    const unions = fields("u", nullable, ["string", "null"]);
    return contract(name, {
      input: object({ ...fields("o", optional, "string"), ...unions }, Object.keys(unions)),
    });
  };

  test.each([
    [10, 0, true],
    [11, 0, false],
    [24, 0, false],
    [0, 16, false],
    [6, 6, false],
  ])(
    "at %i and %i, Anthropic's strict is %s, and other tools keep theirs",
    async (optional, nullable, strict) => {
      const project = await compileWith([look, wide("wide", optional, nullable)]);
      const { request } = await openWith(project, { provider: "anthropic" });
      expect(request.tools.map((tool) => tool.strict)).toEqual([true, strict]);
      const warning = {
        code: "not-strict",
        message: expect.stringMatching(/^wide is not strict for anthropic/),
      };
      expect(project.diagnostics).toMatchObject(strict ? [] : [warning]);
    },
  );

  test("have a limit that can be raised, and that holds on Bedrock once strict is asked for", async () => {
    const rules = { anthropic: { maxOptionalAndUnions: 12 }, bedrock: { strictFlag: true } };
    const project = await compileWith([wide("wide", 12, 0)], rules);
    expect((await openWith(project, { provider: "anthropic" })).request.tools[0].strict).toBe(true);
    expect(JSON.stringify((await openWith(project, { provider: "bedrock" })).request)).not.toContain(
      "strict",
    );
  });
});

describe("strict: false", async () => {
  const flagged = await compileWith([look], { bedrock: { strictFlag: true } });
  const STRICT = /"strict":true|validated/i;

  test.each(MODEL_PROVIDERS)(
    "retries the same task on %s with the same schemas and checks",
    async (provider) => {
      const { open, runs } = testGateway(flagged.tools);
      const first = await open("t", { provider });
      expect(JSON.stringify(first.request)).toMatch(STRICT);

      const task = await open("t", { provider, strict: false });
      expect(JSON.stringify(task.request)).not.toMatch(STRICT);
      const [before] = hostTask(first).listTools();
      expect(hostTask(task).listTools()).toEqual([{ ...before, strict: false }]);
      const calls = [encodeCall(task, "look", { id: "a" }), { name: "look", arguments: { id: [] } }];
      const turn = await task.handle(scriptedResponse(provider, { calls }));
      expect(turn.calls.map(({ error }) => error?.code)).toEqual([undefined, "INVALID_ARGUMENTS"]);
      expect(runs.map(({ input }) => input)).toEqual([{ id: "a" }]);

      expect((await open("t", { provider })).request).toEqual(first.request);
    },
  );

  test("adds no flag for a model that is sent none", async () => {
    const task = await openWith(usual, { provider: "bedrock", strict: false });
    expect(JSON.stringify([task.request, hostTask(task).listTools()])).not.toContain("strict");
  });

  test("is not taken from a string", () =>
    expect(openWith(usual, { provider: "openai", strict: "false" })).rejects.toThrow("true or false"));
});

describe("a required tool", () => {
  const policy = { require: ["look"] };

  test.each(MODEL_PROVIDERS)("is forced on %s only as `forcedChoice` says", async (provider) => {
    for (const forcedChoice of [true, false]) {
      const project = await compileWith([look], { [provider]: { forcedChoice } });
      const { request } = await openWith(project, { provider, policy });
      expect(/"tool_choice":"required"|"any"/i.test(JSON.stringify(request))).toBe(forcedChoice);
    }
  });

  test("is still demanded once the setting is off, in a conversation that began before", async () => {
    const options = { ledger: memoryLedger() };
    const provider = "openai-chat";
    const refused = await testGateway(usual.tools, {}, options).open("t", { provider, policy });
    expect(refused.request.tool_choice).toBe("required");

    const { tools } = await compileWith([look], { [provider]: { forcedChoice: false } });
    const task = await testGateway(tools, {}, options).open("t", { provider, policy });
    expect(task.request).toEqual({ ...refused.request, tool_choice: "auto" });
    expect((await task.handle(scriptedResponse(provider, { text: "Done." }))).next).toBe("continue");
    const turn = await task.handle(
      scriptedResponse(provider, { calls: [encodeCall(task, "look", { id: "a" })] }),
    );
    expect(turn.calls.map(brief)).toEqual(["succeeded"]);
  });
});

describe("Gemini's own tools beside functions", () => {
  const configOf = async (project, extraTools, more) =>
    (await openWith(project, { provider: "gemini", extraTools, ...more })).request.config;
  const validated = { functionCallingConfig: { mode: "VALIDATED" } };

  test.each([{ googleSearch: {} }, { urlContext: {} }, { codeExecution: {} }])(
    "%j gets its flag",
    async (tool) => {
      const { client, requests } = await modelServer("gemini", [{ text: "Hi." }]);
      await client.models.generateContent({
        model: "m",
        contents: "Hi",
        config: await configOf(usual, [tool]),
      });
      const flagged = { ...validated, includeServerSideToolInvocations: true };
      expect(requests[0].toolConfig).toEqual(flagged);
      expect((await configOf(usual, [tool], { strict: false })).toolConfig).toEqual(flagged);
    },
  );

  test("more functions get none, nor does a project for Vertex AI", async () => {
    const functions = [{ functionDeclarations: [{ name: "own" }] }, { tool() {}, callTool() {} }];
    expect((await configOf(usual, functions)).toolConfig).toEqual(validated);
    const vertex = await compileWith([look], { gemini: { serverToolsFlag: false } });
    expect((await configOf(vertex, [{ googleSearch: {} }])).toolConfig).toEqual(validated);
  });
});

describe("too many tools", async () => {
  const contracts = Array.from({ length: 129 }, (_, n) => contract(`t${n}`));
  const many = await compileWith(contracts);
  const tooMany = ({ diagnostics }) => diagnostics.filter(({ code }) => code === "too-many-tools");
  const provider = "openai-chat";

  test("are a warning at build", () => {
    expect(tooMany(many)).toMatchObject([
      {
        severity: "warning",
        message: "A request to openai-chat holds at most 128 tools, and there are 129.",
      },
    ]);
  });

  test("are an error in place of the request, which counts `extraTools` too", async () => {
    const tools = Object.keys(many.tools).slice(1);
    expect((await openWith(many, { provider, tools })).request.tools).toHaveLength(128);
    expect((await openWith(many, { provider: "openai" })).request.tools).toHaveLength(129);
    for (const more of [{}, { tools, extraTools: [{ type: "custom", custom: { name: "own" } }] }]) {
      const task = await openWith(many, { provider, ...more });
      expect(() => task.request).toThrow(
        /at most 128 tools, and this task has 129.*rules.openai-chat.maxTools/,
      );
    }
  });

  test("are sent to a server that takes more", async () => {
    const project = await compileWith(contracts, { [provider]: { maxTools: 129 } });
    expect(tooMany(project)).toEqual([]);
    expect((await openWith(project, { provider })).request.tools).toHaveLength(129);
  });
});
