import { describe, expect, test } from "vitest";
import { checkWire } from "../../generator/breaking/check-wire.js";
import { briefOf } from "../../generator/lower/compact/prose.js";
import { dialectFor } from "../../generator/lower/dialects.js";
import { lowerTool } from "../../generator/lower/lower-tool.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { partAt } from "../../runtime/core/json.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { encode } from "../../runtime/values/encode.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { formOf, read, told } from "../arguments/forms.js";
import { loadFiles } from "../support/contracts.js";
import { fitsShown, loweringFaults, samplesOf, wireOf } from "../support/lowering.js";
import { contractOf, object } from "../support/schemas.js";

const LEAST = 256;
const text = (description, more = {}) => ({ type: "string", description, ...more });
const prose = (what) => `The ${what}. ${"It is kept on file for as long as the order is. ".repeat(3).trim()}`;
const fields = (count, schemaOf, prefix = "f") =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index}`, schemaOf(index)]));

const address = object(
  {
    street: text(prose("street")),
    city: text(prose("city")),
    country: text(prose("country"), { enum: ["NL", "DE"] }),
    zip: text(prose("postal code"), { pattern: "^[0-9]{4}$" }),
  },
  ["street", "country"],
);
const order = object(
  {
    id: text(prose("order's id")),
    total: object({ cents: { type: "integer", description: prose("sum") }, note: text(prose("note")) }, [
      "cents",
    ]),
    comment: text(prose("comment")),
    billing_address: { ...address, description: prose("invoice's address") },
    delivery_address: address,
    lines: {
      type: "array",
      items: object({ sku: text(prose("article")), to: address, gift: { type: "boolean" } }, ["sku"]),
    },
  },
  ["id", "total"],
);

const sized = (input, maxDefinitionBytes, more = {}) => contractOf(input, { maxDefinitionBytes, ...more });
const shown = (input, bytes, provider = "mcp") => wireOf(sized(input, bytes), provider).schema;
const bytesOf = (provider, { annotations: _, ...wire }) =>
  Buffer.byteLength(JSON.stringify(toolList(provider, [{ wire, write: false }])[0]));
const signatureOf = (schema, more = {}) =>
  shown({ ...object({ part: schema }), ...more }, LEAST).properties.part.description;
const expectNoLoss = (contract) =>
  expect(loweringFaults(contract, samplesOf(contract.input, 12))).toEqual([]);

describe("the size", () => {
  test.each(PROVIDERS)("a definition that fits is left as it is: %s", (provider) => {
    expect(wireOf(sized(order, 100_000), provider)).toEqual(wireOf(contractOf(order), provider));
  });

  test.each(PROVIDERS)("every size that can be reached is, and is mostly used: %s", (provider) => {
    const [least, whole] = [LEAST, undefined].map((size) =>
      bytesOf(provider, wireOf(sized(order, size), provider)),
    );
    expect(least).toBeLessThan(whole / 2.5);
    for (let size = least + 50; size < 2500; size += 97) {
      const bytes = bytesOf(provider, wireOf(sized(order, size), provider));
      expect(bytes).toBeLessThanOrEqual(size);
      expect(bytes).toBeGreaterThan(size * 0.75);
    }
  });

  test.each([LEAST, 1500, 2500, 3500])("no value is lost at %i bytes", (size) =>
    expectNoLoss(sized(order, size)),
  );

  test("a schema with more properties than OpenAI takes is folded until it is strict", () => {
    const wide = object(fields(60, (at) => object(fields(100, () => ({ type: "string" }), `p${at}_`))));
    expect(wireOf(contractOf(wide), "openai").strict).toBe(false);
    expect(wireOf(sized(wide, 10_000_000), "openai").strict).toBe(true);
  });
});

describe("the steps", () => {
  test("shared parts are written once before any prose goes", () => {
    const { properties, $defs } = shown(order, 3000);
    expect(properties.billing_address).toEqual({
      $ref: "#/$defs/Address",
      description: prose("invoice's address"),
    });
    expect(properties.lines.items.properties.to).toEqual({ $ref: "#/$defs/Address" });
    expect($defs.Address.properties.city.description).toBe(prose("city"));
  });

  test("sharing changes nothing in how arguments travel", () => {
    const wire = wireOf(sized(order, 3300), "openai");
    expect(Object.keys(wire.schema.$defs)).toHaveLength(1);
    expect(wire.codec).toEqual(wireOf(contractOf(order), "openai").codec);
  });

  test("deep prose is shortened before a top-level field's, and before anything is folded", () => {
    const { properties, $defs } = shown(order, 2000);
    expect($defs.Address.properties.city.description).toBe("The city.");
    expect(properties.comment.description).toBe(prose("comment"));
  });

  test("at the least, required fields keep their schema and each top-level field its meaning", () => {
    const { properties, required, description } = shown(order, LEAST);
    expect(required).toEqual(["id", "total"]);
    expect(properties).toEqual({
      id: text(prose("order's id")),
      total: {
        ...object({ cents: { type: "integer", description: "The sum." }, note: { type: "string" } }, [
          "cents",
        ]),
        additionalProperties: false,
      },
      comment: text("The comment."),
      billing_address: {
        type: "object",
        additionalProperties: true,
        description: "The invoice's address. Type: Address",
      },
      delivery_address: { type: "object", additionalProperties: true, description: "Type: Address" },
      lines: {
        type: "array",
        items: { type: "object", additionalProperties: true },
        description: "Type: {sku:string,to?:Address,gift?:boolean}[]",
      },
    });
    expect(description).toContain("Address = {street:string,city?:string,country:'NL'|'DE',zip?:string}");
  });

  test("a dialect without open objects takes a folded part as JSON text", () => {
    expect(shown(order, LEAST, "openai").properties.delivery_address).toEqual({
      type: ["string", "null"],
      description: "Type: Address. Send its JSON in a string.",
    });
  });

  test.each([
    ["Who answers. It may change. 1: APP, 2: HOST.", "Who answers. 1: APP, 2: HOST."],
    ["One. Two.", "One."],
    ["A code, e.g. NL or U.S. Virgin Islands. More.", "A code, e.g. NL or U.S. Virgin Islands."],
    ["Wrapped over\ntwo lines. More.", "Wrapped over\ntwo lines."],
    ["A heading\r\n\r\nMore.", "A heading"],
    ["Version 1.2 of api.example.com. More.", "Version 1.2 of api.example.com."],
    ["The sum. See the guide. It must be in cents. More.", "The sum. It must be in cents."],
    [
      "The mode. More. Possible values:\n\n* a: One.\n* b: Two.\n\nMore.",
      "The mode. Possible values:\n\n* a: One.\n* b: Two.",
    ],
    ["订单号。其他说明。", "订单号。"],
  ])("prose is cut between sentences, and keeps those that bind: %j", (whole, brief) => {
    expect(briefOf(whole)).toBe(brief);
  });
});

describe("signatures", () => {
  test("have every name, required mark, listed value, format and default", () => {
    const part = object(
      {
        "a-b": { enum: ["it's", "x", 1] },
        at: { type: "string", format: "date", deprecated: true },
        size: { type: "integer", default: 3 },
        style: {
          oneOf: [
            { const: 1, title: "BOLD", description: "Heavy." },
            { const: 2, title: "THIN", description: "Light." },
          ],
        },
        pair: { type: "array", prefixItems: [{ type: "number" }], items: { type: ["string", "null"] } },
        tags: { type: "object", additionalProperties: { type: "boolean" } },
      },
      ["at"],
    );
    expect(signatureOf(part)).toBe(
      `Type: {'a-b'?:"it's"|'x'|1,at:string<date>/*deprecated*/,size?:integer=3,style?:1/*BOLD*/|2/*THIN*/,` +
        "pair?:[number,...(string|null)[]],tags?:{[key:string]:boolean}}",
    );
  });

  test("name a recursive type", () => {
    const Tree = object({
      label: text(prose("label")),
      parts: { type: "array", items: { $ref: "#/$defs/Tree" } },
    });
    const input = { ...object({ part: { $ref: "#/$defs/Tree" } }), $defs: { Tree } };
    const schema = shown(input, LEAST);
    expect(schema.properties.part.description).toBe("Type: Tree");
    expect(schema.description).toContain("Tree = {label?:string,parts?:Tree[]}");
    expectNoLoss(sized(input, LEAST));
  });
});

describe("what folding must not break", () => {
  test.each(PROVIDERS)("a field with x-choices stays in the schema: %s", async (provider) => {
    const input = object({ where: object({ project: text("Its key.", { "x-choices": true }), address }) });
    const contract = {
      name: "t",
      version: 1,
      purpose: "Finds.",
      idempotency: "read_only",
      definition: { maxBytes: LEAST },
      input,
    };
    const { tools } = await loadFiles({ "contracts/t/v1.yaml": contract });
    const { schema, choices } = wireOf(tools[0].versions[0], provider);
    expect(choices.map(({ field, at }) => [field, partAt(schema, at).type])).toEqual([
      ["where.project", provider.startsWith("openai") ? ["string", "null"] : "string"],
    ]);
    expect(JSON.stringify(schema)).toContain("Type: {street:string");
  });

  test("a field with x-mcp-header stays where clients look for it", () => {
    const input = object({
      where: object({ region: text("Where.", { "x-mcp-header": "Region" }), address }),
    });
    expect(shown(input, LEAST).properties.where.properties.region["x-mcp-header"]).toBe("Region");
  });

  test("over MCP a signature has the names that travel, and the codec does not change", () => {
    const input = object({
      filter: object({ "age<": text(prose("bound")), "age>": text("Above."), address }),
    });
    const wire = wireOf(sized(input, LEAST), "mcp");
    expect(wire.schema.properties.filter.description).toContain("{age_lt?:string,age_gt?:string");
    expect(wire.codec).toEqual(wireOf(contractOf(input), "mcp").codec);
    expectNoLoss(sized(input, LEAST));
  });

  test("branches of a oneOf that differ only in a folded part still take their values", () => {
    const other = object(
      fields(3, () => text(prose("line"))),
      ["f0"],
    );
    const input = object({ to: { oneOf: [object({ place: address }), object({ place: other })] } }, ["to"]);
    expect(fitsShown(shown(input, LEAST), { to: { place: { f0: "x" } } })).toBe(true);
    expectNoLoss(sized(input, LEAST));
  });

  test("the forms of a union at the root are folded like a plain root", () => {
    const form = (kind) => object({ kind: { const: kind }, [kind]: address }, ["kind"]);
    const input = { oneOf: [form("home"), form("work")] };
    for (const provider of PROVIDERS)
      expect(JSON.stringify(shown(input, LEAST, provider))).toContain("Type: Home");
    expectNoLoss(sized(input, LEAST));
  });

  test("examples are sent in the form that is shown", () => {
    const example = { id: "o1", total: { cents: 1 }, delivery_address: { street: "A", country: "NL" } };
    const { schema, examples } = wireOf(sized(order, LEAST, { examples: [{ input: example }] }), "anthropic");
    expect(examples[0].delivery_address).toBe('{"street":"A","country":"NL"}');
    expect(fitsShown(schema, examples[0])).toBe(true);
  });
});

describe.each(PROVIDERS)("a call to a folded tool on %s", (provider) => {
  const contract = sized(order, LEAST);
  const form = { ...formOf(order), wire: lowerTool(contract, dialectFor(provider), () => 1).wire };
  const call = (to) => ({ id: "o1", total: { cents: 1 }, lines: [{ sku: "a", to }] });
  const sent = (to) => encode(form.wire.codec, validatorFor(contract.input), call(to));

  test("is read back", () => {
    expect(read(form, sent({ street: "A", country: "NL" })).input).toEqual(
      call({ street: "A", country: "NL" }),
    );
  });

  test("is told the place and the remedy of each mistake inside, even one that the signature does not show", () => {
    const { issues } = JSON.parse(told(form, sent({ stret: "A", country: "FR", zip: "x" }))).error;
    expect(Object.fromEntries(issues.map(({ path, expected }) => [path, expected]))).toEqual({
      "lines[0].to.street": "a string",
      "lines[0].to.stret": "only street, city, country, zip",
      "lines[0].to.country": 'one of "NL", "DE"',
      "lines[0].to.zip": "a string, matching /^[0-9]{4}$/",
    });
  });
});

describe("breaking", () => {
  const config = { providers: ["openai", "anthropic", "gemini", "mcp"], rules: {} };
  const changes = (before, after) => checkWire(sized(order, before), sized(order, after), config, config);

  test.each([
    [undefined, LEAST],
    [LEAST, undefined],
  ])("names the providers for which a size of %s, now %s, changes how a field travels", (before, after) => {
    const findings = changes(before, after);
    expect(findings.map(({ code }) => code)).toContain("wire-form-changed");
    const said = findings.map(({ message, remedy }) => `${message} ${remedy}`).join("\n");
    for (const word of ["openai", "anthropic", "definition.maxBytes"]) expect(said).toContain(word);
    expect(said).not.toMatch(/gemini|mcp/);
  });

  test("is silent where only prose and references change", () => {
    expect(changes(undefined, 3000)).toEqual([]);
  });
});
