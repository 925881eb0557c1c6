import { expect, test } from "vitest";
import { importTools } from "../support/contracts.js";
import { object } from "../support/schemas.js";

const about = { name: "add_note", description: "Add a note." };
const schema = object({ text: { type: "string" } });

async function imported(entry) {
  const { tools, files, diagnostics } = await importTools([entry]);
  const said = diagnostics.filter(({ code }) => code !== "assumed-write");
  return { ...tools[0].versions[0], text: [...files.values()][0], said };
}
const fromMcp = (fields) => imported({ ...about, inputSchema: schema, ...fields });

test("an MCP tool keeps its title, hints, icons and _meta", async () => {
  const icons = [{ src: "https://example.org/a.png" }];
  const meta = { fastmcp: { tags: ["notes", "notes", "crm"] }, "example.org/cost": 2 };
  const hints = { title: "Add", destructiveHint: false, openWorldHint: false, audience: ["staff"] };
  const annotations = { readOnlyHint: false, idempotentHint: false, ...hints };
  const { metadata, said } = await fromMcp({
    title: "Add a note",
    annotations,
    icons,
    _meta: meta,
    "x-team": 7,
  });
  expect(said).toEqual([]);
  expect(metadata).toEqual({
    title: "Add a note",
    tags: ["notes", "crm"],
    annotations: hints,
    extensions: { "x-mcp-icons": icons, "x-mcp-meta": meta, "x-team": 7 },
  });
});

test("what toolc's own server lists in _meta goes back to its keys", async () => {
  const _meta = { "toolc/tags": ["a"], "toolc/owner": "CRM", "toolc/deprecated": "Use b.", "x-tier": 1 };
  expect((await fromMcp({ _meta })).metadata).toEqual({
    tags: ["a"],
    owner: "CRM",
    deprecated: "Use b.",
    extensions: { "x-tier": 1 },
  });
});

test("a read loses the hints that mean nothing for it", async () => {
  const annotations = { title: "Notes", readOnlyHint: true, destructiveHint: true, idempotentHint: false };
  const { metadata, policy, said } = await fromMcp({ annotations });
  expect([policy.idempotency.class, said]).toEqual(["read_only", []]);
  expect(metadata).toEqual({ title: "Notes", annotations: { title: "Notes" } });
});

test("a dump in snake case, with nulls, is read", async () => {
  const annotations = { title: null, read_only_hint: false, idempotent_hint: true, destructive_hint: false };
  const { metadata, policy } = await fromMcp({ title: null, icons: null, meta: {}, tags: [], annotations });
  expect(policy.idempotency).toEqual({ class: "idempotent_write", scope: "task" });
  expect(metadata).toEqual({ annotations: { destructiveHint: false } });
});

test("metadata that a contract would refuse is dropped at its line, and costs nothing else", async () => {
  const annotations = { destructiveHint: "no", openWorldHint: false };
  const { metadata, said } = await fromMcp({ title: 7, tags: [{}], "x-sensitive": true, annotations });
  expect(metadata).toEqual({ annotations: { openWorldHint: false } });
  expect(said).toMatchObject(
    ['"title"', "{}", '"x-sensitive"', '"destructiveHint"'].map((key) => ({
      code: "dropped-on-import",
      sourceLine: expect.stringContaining(key),
    })),
  );
});

const cache_control = { type: "ephemeral" };
test.each([
  ["anthropic", { cache_control, eager_input_streaming: true }, { ...about, input_schema: schema }],
  ["openai", { allowed_callers: ["direct"] }, { type: "function", ...about, parameters: schema }],
  ["openai-chat", { cache_control }, { type: "function", function: { ...about, parameters: schema } }],
])("the keys of an entry for %s are kept", async (provider, options, entry) => {
  const { defer, providerOptions, metadata } = await imported({ ...entry, ...options, defer_loading: true });
  expect([defer, providerOptions, metadata]).toEqual([true, { [provider]: options }, undefined]);
});

test("x-mcp-header stays on a field, unless MCP forbids it there", async () => {
  const inputSchema = object({
    region: { type: "string", "x-mcp-header": "Region" },
    weight: { type: "number", "x-mcp-header": "Weight" },
  });
  const { text, said } = await fromMcp({ inputSchema });
  expect(text.match(/x-mcp-header: \w+/g)).toEqual(["x-mcp-header: Region"]);
  expect(said).toMatchObject([{ code: "dropped-on-import", sourceLine: expect.stringContaining("Weight") }]);
});
