import fc from "fast-check";
import { lint, providerTools, tokenCosts } from "toolc";
import { describe, expect, test } from "vitest";
import { layOut } from "../../generator/catalogue/page/layout.js";
import { contract } from "../support/project.js";
import { largeName, largeProject } from "./large-project.js";
import { catalogueOf, dataIn, projectOf } from "./support.js";

async function fieldsOf(properties, rest = {}) {
  const root = projectOf({
    "contracts/a.yaml": contract("a", { input: { type: "object", properties, ...rest } }),
    "contracts/b.yaml": contract("b"),
  });
  return dataIn(await catalogueOf(root)).tools[0];
}

describe("fields", () => {
  test("keep their limits, defaults and marks at every depth", async () => {
    const secret = { type: "string", "x-sensitive": true };
    const { input, links } = await fieldsOf({
      limit: { type: "integer", minimum: 1, default: 20 },
      tags: { type: "array", items: { type: "string" } },
      ids: { type: "array", items: { type: "string", maxLength: 9, "x-from": "b.rows[].id" } },
      card: { type: ["object", "null"], required: ["pin"], properties: { pin: secret } },
      either: { anyOf: [secret, { type: "number" }] },
      headers: { type: "object", additionalProperties: secret },
    });
    expect(input.fields).toEqual([
      { name: "limit", accepts: "an integer, at least 1", notes: ["Default: 20"] },
      { name: "tags", accepts: "an array of strings" },
      {
        name: "ids",
        accepts: "an array of strings",
        fields: [
          {
            role: "each item",
            accepts: "a string, at most 9 characters",
            from: [{ tool: "b", path: "rows[].id" }],
          },
        ],
      },
      {
        name: "card",
        accepts: "an object with pin, or null",
        fields: [{ name: "pin", required: true, accepts: "a string", sensitive: true }],
      },
      expect.objectContaining({ name: "either" }),
      {
        name: "headers",
        accepts: "an object",
        fields: [{ role: "any key", accepts: "a string", sensitive: true }],
      },
    ]);
    expect(JSON.stringify(input.fields[4])).toContain('"sensitive":true');
    expect(links).toEqual([
      { kind: "x-from", to: "b", detail: "a takes ids from a result of b (at rows[].id)." },
    ]);
  });

  test("open a recursive definition once, and say a rule across fields", async () => {
    const node = { $ref: "#/$defs/Node" };
    const { input } = await fieldsOf(
      { tree: node, label: { type: "string" } },
      {
        $defs: { Node: { type: "object", properties: { next: node } } },
        not: { required: ["tree", "label"] },
      },
    );
    expect(input.notes).toEqual(["Rule: do not give tree and label together."]);
    expect(input.fields[0].fields).toEqual([{ name: "next", accepts: "a Node, as above" }]);
  });
});

test("agrees with `toolc schema` on strictness, and with `toolc lint` on tokens and findings", async () => {
  const reads = [largeName(0), largeName(1)];
  const root = projectOf({
    ...largeProject(40),
    "toolc.yaml": { lint: { preset: "strict", sets: { reads } } },
  });
  const { tools, providers, requests, findings } = dataIn(await catalogueOf(root));
  const column = providers.indexOf("anthropic");

  const sent = (await providerTools({ root, provider: "anthropic" })).tools;
  expect(tools.map(({ shown }) => shown[column].strict)).toEqual(sent.map(({ strict }) => strict));
  expect(requests.map(({ name, providers }) => [name, providers[column].strict])).toEqual([
    [undefined, 20],
    ["reads", 2],
  ]);
  expect(tools.find(({ name }) => name === reads[0]).shown[column].notes).toEqual([
    expect.stringContaining("at most 20 tools in a request"),
    "It is strict in the set reads.",
  ]);

  const [costs] = (await tokenCosts({ root })).reports;
  const tokensOf = (entries) => Object.fromEntries(entries.map(({ tokens }, at) => [providers[at], tokens]));
  expect(tools.map(({ shown }) => tokensOf(shown))).toEqual(costs.tools.map(({ tokens }) => tokens));
  expect(requests.map(({ providers }) => tokensOf(providers))).toEqual(
    costs.sets.map(({ tokens }) => tokens),
  );

  const { diagnostics } = await lint({ root });
  expect(diagnostics.length).toBeGreaterThan(40);
  expect(diagnostics).toMatchObject(findings.map(({ tools: _, ...finding }) => finding));

  for (const { parts } of tools)
    expect(new Set(parts.map((part) => JSON.stringify(part))).size).toBe(parts.length);
});

test("says why a tool is too large for strict mode", async () => {
  const properties = { a: { type: "string" }, b: { type: "string" } };
  const root = projectOf({
    "contracts/a.yaml": contract("a", { input: { type: "object", properties } }),
    "toolc.yaml": { providers: ["openai"], rules: { openai: { maxProperties: 1 } } },
  });
  expect(dataIn(await catalogueOf(root)).tools[0].shown).toMatchObject([
    { strict: false, notes: [expect.stringContaining("2 properties, above the limit of 1")] },
  ]);
});

test("a drawing's boxes never overlap, and its curves pass through none", () => {
  const index = fc.nat(23);
  const connection = fc
    .record({ start: index, end: index, flows: fc.boolean() })
    .filter(({ start, end }) => start !== end);
  const size = fc.record({
    width: fc.integer({ min: 30, max: 270 }),
    height: fc.constant(40),
    narrow: fc.boolean(),
  });
  const boxSizes = fc.array(size, { minLength: 24, maxLength: 24 });
  const property = fc.property(
    boxSizes,
    fc.array(connection, { maxLength: 60, size: "max" }),
    (sizes, links) => {
      const { boxes, paths } = layOut(sizes, links, 48);
      const boxesAt = (x, y) =>
        boxes.filter((box) => x > box.x && x < box.x + box.width && y >= box.y && y <= box.y + box.height);
      for (const box of boxes) expect(boxesAt(box.x + 1, box.y)).toEqual([box]);
      for (const path of paths) {
        const points = path.match(/[^ MC]+/g).map((point) => point.split(",").map(Number));
        expect(points.flat().every(Number.isFinite)).toBe(true);
        expect(points.flatMap(([x, y]) => boxesAt(x, y))).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: 8, numRuns: 25 });
});
