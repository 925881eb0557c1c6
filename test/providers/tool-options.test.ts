import { join } from "node:path";
import { providerTools } from "toolc";
import { hostTask } from "toolc/host";
import { describe, expect, test } from "vitest";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";
import { contract, tempProject } from "../support/project.js";
import { compileProject, compileWith } from "./compile.js";
import { codeOf, SDKS } from "./doc-code.js";

const loops = tempProject(codeOf("reference/provider-loops.md"), SDKS);

/** The `tools` that the official SDK sends in the documented loop. */
async function sentTools({ tools }, provider, options = {}) {
  const { answer } = await import(join(loops, `${provider}.ts`));
  const task = await testGateway(tools).open("t", { provider, ...options });
  const { client, requests } = await modelServer(provider, [{ text: "Hi." }]);
  await answer(client, task, [protocolFor(provider).userMessage("Hi")], { model: "m", stream: false });
  return requests[0].tools ?? requests[0].toolConfig.tools;
}

describe("defer", async () => {
  const contracts = [contract("common"), contract("rare", { defer: true })];
  const project = await compileWith(contracts);

  describe.each([
    ["openai", { type: "tool_search" }, { type: "tool_search", execution: "server" }],
    ["gemini-interactions", { type: "tool_search" }, { type: "tool_search", execution: "server" }],
    [
      "anthropic",
      { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" },
      { type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" },
    ],
  ])("on %s", (provider, search, own) => {
    test("marks the tool and adds a search tool, as `toolc schema` does", async () => {
      const tools = await sentTools(project, provider);
      expect(tools.map((tool) => tool.defer_loading)).toEqual([undefined, true, undefined]);
      expect(tools[2]).toEqual(search);
      expect((await providerTools({ root: project.root, provider })).tools).toEqual(tools);
    });

    test("leaves the search tool loaded when every tool is deferred", async () => {
      const tools = await sentTools(project, provider, { tools: ["rare"] });
      expect(tools.filter((tool) => !tool.defer_loading)).toEqual([search]);
    });

    test("adds none beside the application's own, or where nothing is deferred", async () => {
      expect((await sentTools(project, provider, { extraTools: [own] })).slice(2)).toEqual([own]);
      expect(await sentTools(project, provider, { tools: ["common"] })).toHaveLength(1);
    });

    test("is ignored under `toolSearch: false`", async () => {
      const older = await compileWith(contracts, { [provider]: { toolSearch: false } });
      expect(JSON.stringify(await sentTools(older, provider))).not.toMatch(/defer|search/);
    });
  });

  test.each(["openai-chat", "gemini", "bedrock", "mcp"])("is ignored on %s", async (provider) => {
    const text = JSON.stringify((await providerTools({ root: project.root, provider })).tools);
    expect(text).toContain('"rare"');
    expect(text).not.toMatch(/defer|search/);
  });
});

describe("providerOptions", async () => {
  const cache_control = { type: "ephemeral" };
  const providerOptions = {
    openai: { allowed_callers: ["direct"] },
    "openai-chat": { cache_control, function: { examples: [] } },
    anthropic: { cache_control },
    gemini: { behavior: "NON_BLOCKING" },
    "gemini-interactions": { short_description: "Short." },
    bedrock: { cachePoint: { type: "default" } },
    mcp: { _meta: { team: "a" } },
  };
  const project = await compileWith([contract("a", { providerOptions }), contract("b")]);
  const [a, b] = [{ name: "a" }, { name: "b" }];

  test.each([
    ["openai", [{ ...a, allowed_callers: ["direct"] }, b]],
    ["openai-chat", [{ cache_control, function: { ...a, strict: true, examples: [] } }, { function: b }]],
    ["anthropic", [{ ...a, cache_control }, b]],
    ["gemini", [{ functionDeclarations: [{ ...a, behavior: "NON_BLOCKING" }, b] }]],
    ["gemini-interactions", [{ ...a, short_description: "Short." }, b]],
    ["bedrock", [{ toolSpec: a }, { cachePoint: { type: "default" } }, { toolSpec: b }]],
  ])("reach %s through its SDK", async (provider, expected) => {
    expect(await sentTools(project, provider)).toMatchObject(expected);
  });

  test("are in MCP's entry, and in a host's list, for their own tool and provider only", async () => {
    const { tools } = await providerTools({ root: project.root, provider: "mcp" });
    expect(tools[0]).toMatchObject({ _meta: { team: "a" }, annotations: { readOnlyHint: true } });
    const task = await testGateway(project.tools).open("t", { provider: "anthropic" });
    expect(
      hostTask(task)
        .listTools()
        .map(({ options }) => options),
    ).toEqual([{ cache_control }, undefined]);
  });

  test("turn strict mode on or off for one tool, within the limits", async () => {
    const asked = { anthropic: { strict: false }, bedrock: { strict: true } };
    const all = await compileWith(
      Array.from({ length: 21 }, (_, n) => contract(`t${n}`, { providerOptions: asked })),
    );
    expect((await sentTools(all, "anthropic")).filter(({ strict }) => strict)).toEqual([]);
    expect((await sentTools(all, "bedrock")).filter(({ toolSpec }) => toolSpec.strict)).toHaveLength(20);
  });

  test.each([
    ["openai", "name: other"],
    ["openai", "parameters: {}"],
    ["openai", "type: custom"],
    ["openai", "defer_loading: true"],
    ["openai", "strict: yes please"],
    ["openai-chat", "function: { parameters: {} }"],
    ["openai-chat", "function: null"],
    ["anthropic", "input_schema: {}"],
    ["anthropic", "cache_control: { type: ephemeral }"],
    ["gemini", "parametersJsonSchema: {}"],
    ["bedrock", "toolSpec: { name: other }"],
    ["mcp", "inputSchema: {}"],
    ["mcp", "annotations: { readOnlyHint: true }"],
  ])("for %s, `%s` on a deferred tool is an error at its line", async (provider, line) => {
    const text = `name: a\nversion: 1\npurpose: Do it.\nidempotency: read_only\ninput: { type: object }\ndefer: true
providerOptions:\n  ${provider}:\n    ${line}\n`;
    const root = tempProject({ "contracts/a.yaml": text });
    for (const { tools, diagnostics } of [
      await compileProject(root),
      await providerTools({ root, provider }),
    ]) {
      expect(tools).toBeUndefined();
      expect(diagnostics).toMatchObject([{ code: "invalid-value", file: "contracts/a.yaml", line: 9 }]);
    }
  });
});
