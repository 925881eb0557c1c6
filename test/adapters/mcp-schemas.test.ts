import { join } from "node:path";
import Ajv from "ajv";
import { generate } from "toolc";
import { memoryLedger } from "toolc/runtime";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { importTools } from "../support/contracts.js";
import { corpus, readCorpusJson } from "../support/corpus.js";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";
import { object, validatorOf } from "../support/schemas.js";
import { CLIENTS, connect, gist, said, serveGateway } from "./mcp-support.js";

const status = (version, states) =>
  contract("status", { version, output: object({ state: { enum: states } }, ["state"]) });
const [before, after] = [
  await compileTools([status(1, ["open"])]),
  await compileTools([
    status(1, ["open"]),
    status(2, ["open", "paused"]),
    contract("measure", {
      output: object({
        price: { type: "number", multipleOf: 0.01 },
        point: { type: "array", prefixItems: [{ type: "string" }, { type: "number" }], items: false },
        marks: { type: "array", contains: { const: 1 }, minContains: 0, maxContains: 1 },
      }),
    }),
  ]),
];

describe.each(CLIENTS)("the client %s", (kind) => {
  test("sees a deploy at once, and with its old list still gets a result that the old schema lacks", async () => {
    const ledger = memoryLedger();
    const executors = { status: () => ({ state: "open" }) };
    const old = await connect(kind, await serveGateway(testGateway(before, executors, { ledger }).gateway));
    expect(said(await old.call("status"))).toEqual({ state: "open" });

    const { gateway } = testGateway(after, { status: () => ({ state: "paused" }) }, { ledger });
    const { tools, call } = await connect(kind, await serveGateway(gateway));
    expect(tools.map(({ name }) => name)).toEqual(["measure", "status_v2"]);
    expect((await call("status_v2")).structuredContent).toEqual({ state: "paused" });
    const misfit = await call("status");
    expect([said(misfit), misfit.structuredContent]).toMatchObject([
      { succeeded: true, result: { state: "paused" } },
      undefined,
    ]);
  });

  test("accepts an output whose schema its own validator would misread", async () => {
    const output = { price: 19.99, point: ["x", 1], marks: [2] };
    const { gateway } = testGateway(after, { measure: () => output });
    const { tools, call } = await connect(kind, await serveGateway(gateway));
    expect(Object.keys(tools[0].outputSchema.properties)).toEqual(Object.keys(output));
    expect((await call("measure")).structuredContent).toEqual(output);
  });
});

test.runIf(corpus)(
  "GitHub's server, imported and served again, has its names and takes its calls",
  async () => {
    const originals = readCorpusJson("toolsets", "github--github-mcp-server.json").tools;
    const root = tempProject(Object.fromEntries((await importTools({ tools: originals })).files));
    await generate({ root });
    const { gateway, runs } = testGateway((await import(join(root, "generated/index.ts"))).tools);
    const place = await serveGateway(gateway);
    const names = (list) => list.map(({ name }) => name).sort();
    const clients = await Promise.all(CLIENTS.map((kind) => connect(kind, place)));
    for (const { tools } of clients) expect(names(tools)).toEqual(names(originals));
    expect(originals).toHaveLength(117);

    const ajv = new Ajv({ strict: false, validateFormats: false });
    for (const { name, inputSchema } of originals) {
      for (const [index, size] of ["minimal", "random", "full"].entries()) {
        const input = sampleValue(validatorOf(inputSchema), seededRandom(index), size);
        expect(ajv.validate(inputSchema, input), name).toBe(true);
        expect(gist(await clients[index].call(name, input, { "toolc/task": size })), name).toMatch(
          /ok|replayed/,
        );
        expect(runs.at(-1)).toMatchObject({ tool: name, input });
      }
    }
  },
);
