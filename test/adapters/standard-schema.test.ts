import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import { inputSchema } from "toolc/runtime";
import { expect, test } from "vitest";
import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const input = {
  ...object(
    {
      mode: { enum: ["fast", "safe"], default: "safe" },
      point: { type: "array", prefixItems: [{ type: "string" }, { type: "integer" }], items: false },
      tree: { $ref: "#/$defs/Tree" },
      "a.b": { type: "array", items: { type: "integer" }, contains: { const: 1 } },
      token: { type: "string", maxLength: 3, "x-sensitive": true },
    },
    ["point"],
  ),
  $defs: { Tree: object({ kids: { type: "array", items: { $ref: "#/$defs/Tree" } } }) },
};
const { plot } = await compileTools([contract("plot", { input })]);
const { validate, jsonSchema } = (await inputSchema(plot))["~standard"];
const GOOD = { point: ["x", 1], tree: { kids: [{ kids: [] }] }, "a.b": [2, 1] };

test("validate answers at once, with defaults, and changes nothing", () => {
  expect(validate(GOOD)).toEqual({ value: { ...GOOD, mode: "safe" } });
  expect(GOOD.mode).toBeUndefined();
});

test("issues have paths, and quote no value", () => {
  const { issues } = validate({ point: ["x", "y"], "a.b": [1, "z"], token: "CANARY", mode: "fsat" });
  expect(issues.map(({ path }) => path).sort()).toEqual([["a.b", 1], ["mode"], ["point", 1], ["token"]]);
  expect(JSON.stringify(issues)).not.toContain("CANARY");
  for (const value of [null, 7, "{", [], () => {}]) expect(validate(value).issues).not.toHaveLength(0);
});

test.each([
  ["draft-07", Ajv],
  ["draft-2020-12", Ajv2020],
])("the JSON Schema for %s agrees with validate, and is a fresh copy", (target, Oracle) => {
  const accepts = new Oracle({ strictTuples: false }).compile(jsonSchema.input({ target }));
  const changes = [
    {},
    { point: [1, 1] },
    { point: ["x", 1, 2] },
    { tree: { kids: [{ x: 1 }] } },
    { "a.b": [2] },
  ];
  expect(changes.map((change) => accepts({ ...GOOD, ...change }))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(changes.map((change) => !validate({ ...GOOD, ...change }).issues)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  jsonSchema.input({ target }).properties.mode.enum.length = 0;
  expect(jsonSchema.output({ target }).properties.mode.enum).toEqual(["fast", "safe"]);
});

test("another target is refused", () => {
  expect(() => jsonSchema.input({ target: "openapi-3.0" })).toThrow(/draft-2020-12 or draft-07/);
});
