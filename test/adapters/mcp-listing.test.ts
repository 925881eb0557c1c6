import { mcpServer } from "toolc/mcp";
import { memoryLedger } from "toolc/runtime";
import { describe, expect, test } from "vitest";
import { mcpParts } from "../../generator/lower/mcp-tool.js";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { contractOf, object } from "../support/schemas.js";
import { CLIENTS, connect, gist, serveGateway } from "./mcp-support.js";

const partsOf = (idempotency, metadata) =>
  mcpParts(contractOf(object({}), { metadata, policy: { idempotency: { class: idempotency } } }));

const compiled = await compileTools([
  contract("verify"),
  contract("refund"),
  contract("refund", { version: 2, dependsOn: [{ tool: "verify", required: true }] }),
  contract("search"),
  contract("search", { version: 2 }),
]);
const TAGS = { verify: ["identity"], refund: ["billing"], search: ["public", "billing"] };
const tools = Object.fromEntries(
  Object.entries(compiled).map(([name, tool]) => [name, { ...tool, tags: TAGS[name] }]),
);

const hints = (readOnlyHint, destructiveHint, idempotentHint, openWorldHint) => ({
  readOnlyHint,
  destructiveHint,
  idempotentHint,
  openWorldHint,
});

test.each([
  [
    "a write only adds, at home",
    "non_idempotent_write",
    hints(false, false, false, false),
    hints(false, false, false, false),
  ],
  [
    "a write is safe",
    "non_idempotent_write",
    { readOnlyHint: true, idempotentHint: true },
    hints(false, true, false, true),
  ],
  ["a read is a write", "read_only", hints(false, true, false, true), hints(true, true, false, true)],
  ["nothing", "idempotent_write", undefined, hints(false, true, true, true)],
  [
    "what clients would refuse",
    "read_only",
    { ...hints("no", "no", null, 0), title: 7 },
    hints(true, false, true, true),
  ],
])("annotations which say that %s never outweigh the class", (_, idempotency, annotations, listed) => {
  expect(partsOf(idempotency, { annotations })).toEqual({ annotations: listed });
});

describe.each(CLIENTS)("the client %s", (kind) => {
  test("is shown a tool's metadata", async () => {
    const { definition } = await tools.verify.load();
    const [version] = definition.versions;
    const parts = partsOf("read_only", {
      title: "Verify a customer",
      tags: ["identity"],
      owner: "trust",
      deprecated: "Use identify.",
      annotations: { title: "Verify", openWorldHint: false, costHint: 2 },
      extensions: { "x-tier": { level: 1 } },
    });
    const versions = [{ ...version, wire: { mcp: { ...version.wire.mcp, ...parts } } }];
    const verify = { ...tools.verify, load: async () => ({ definition: { ...definition, versions } }) };
    const { tools: listed } = await connect(kind, await serveGateway(testGateway({ verify }).gateway));
    expect(parts.annotations.costHint).toBe(2);
    expect(listed).toMatchObject([
      {
        title: "Verify a customer",
        annotations: { title: "Verify", ...hints(true, false, true, false) },
        _meta: {
          "toolc/tags": ["identity"],
          "toolc/owner": "trust",
          "toolc/deprecated": "Use identify.",
          "x-tier": { level: 1 },
        },
      },
    ]);
  });

  test.each([
    [["search"], ["search_v2"]],
    [{ tags: ["public", "identity"] }, ["search_v2", "verify"]],
  ])("sees and calls only the tools of %j", async (selection, names) => {
    const { gateway, ran } = testGateway(tools);
    const whole = await connect(kind, await serveGateway(gateway));
    const { tools: listed, call } = await connect(kind, await serveGateway(gateway, { tools: selection }));
    expect([listed.map(({ name }) => name), whole.tools.length]).toEqual([names, 3]);
    for (const name of ["refund", "refund_v2"])
      await expect(call(name)).rejects.toMatchObject({ code: -32602 });
    expect((await call("refnd_v2").catch((error) => error)).message).not.toContain("refund");
    await call("search");
    expect(ran()).toEqual(["search"]);
  });
});

test("a prerequisite counts though another server offers it", async () => {
  const { gateway } = testGateway(tools, {}, { ledger: memoryLedger() });
  const [identity, billing] = await Promise.all(
    ["identity", "billing"].map(async (tag) =>
      connect("v1", await serveGateway(gateway, { tools: { tags: [tag] } })),
    ),
  );
  expect(gist(await billing.call("refund_v2"))).toBe("PREREQUISITE_MISSING");
  await identity.call("verify");
  expect(gist(await billing.call("refund_v2"))).toBe("ok");
});

test.each([
  [["serch"], 'There is no tool "serch". Did you mean "search"?'],
  [{ tags: ["biling"] }, 'Did you mean "billing"?'],
  ["search", "must be a list of names"],
  [null, "must be a list of names"],
])("tools: %j is refused when the server is made", (selection, message) => {
  const { gateway } = testGateway(tools);
  expect(() => mcpServer(gateway, { principal: () => ({ id: "u" }), tools: selection })).toThrow(message);
});
