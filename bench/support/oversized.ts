/** Inputs that would take without bound if they were read as written. */
export interface Oversized {
  title: string;
  files(): Record<string, string>;
  args?: string[];
  /** The words of the usage error, where it is refused with no diagnostic. */
  says?: string;
}

const HEAD = "name: big\nversion: 1\npurpose: Be too much.\nidempotency: read_only\n";
const contract = (rest: string): Record<string, string> => ({ "contracts/big.yaml": HEAD + rest });
const withField = (schema: string): string => `input: { type: object, properties: { a: ${schema} } }\n`;
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const pair = (first: string, second = first): string =>
  `{ type: object, properties: { a: ${first}, b: ${second} } }`;
const nested = (depth: number): string => `${'{"type":"array","items":'.repeat(depth)}{}${"}".repeat(depth)}`;

const ALIASES = `x-0: &a0 [x, x]\n${lines(40, (n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`;
const MERGES = `x-0: &a0 { k: 1 }\n${lines(40, (n) => `x-${n + 1}: &a${n + 1} { <<: *a${n}, k${n}: *a${n} }`)}`;
const shared = (count: number, schema: (next: string) => string): Record<string, string> => ({
  ...contract(withField("{ $ref: '_shared.yaml#/S0' }")),
  "contracts/_shared.yaml": `${lines(count, (n) => `S${n}: ${schema(`{ $ref: '#/S${n + 1}' }`)}`)}S${count}: { type: string }\n`,
});
const toolList = (schema: string): Record<string, string> => ({
  "tools.json": `[{"name":"big","description":"Be too much.","inputSchema":${schema}}]`,
});
const IMPORT = ["import", "tools.json"];
const deepList = (levels: number): string => "[".repeat(levels) + "]".repeat(levels);
const emptyMaps = (count: number): string => `[${"{},".repeat(count)}{}]`;

/** An API whose one request has the first of `count` schemas, each made of the next. */
function api(count: number, schema: (next: object) => object): Record<string, string> {
  const ref = (n: number): object => ({ $ref: `#/components/schemas/S${n}` });
  const schemas = Object.fromEntries(Array.from({ length: count }, (_, n) => [`S${n}`, schema(ref(n + 1))]));
  const requestBody = { content: { "application/json": { schema: { properties: { a: ref(0) } } } } };
  const description = {
    openapi: "3.1.0",
    servers: [{ url: "https://shop.example" }],
    paths: { "/a": { post: { summary: "Be too much.", requestBody } } },
    components: { schemas: { ...schemas, [`S${count}`]: { type: "string" } } },
  };
  return { "tools.json": JSON.stringify(description) };
}

const imported = (title: string, files: Oversized["files"], says?: string): Oversized => ({
  title: `import: ${title}`,
  files,
  args: IMPORT,
  says,
});
const servers = (args: string): Record<string, string> => ({
  "tools.json": `// Mine.\n{"mcpServers":{"big":{"args":${args}}}}`,
});
const SMALL = contract("input: { type: object }\n");
/** Each is refused before a request is made. No server can have the port 0. */
const evaluated = (
  title: string,
  files: Oversized["files"],
  more: string[] = [],
  says?: string,
): Oversized => ({
  title: `eval: ${title}`,
  files: () => ({ ...SMALL, ...files() }),
  args: ["eval", "--provider", "openai", "--model", "none", "--base-url", `http://127.0.0.1:0`, ...more],
  says,
});

export const OVERSIZED: Oversized[] = [
  { title: "Aliases that double 40 times", files: () => contract(ALIASES) },
  { title: "Merge keys that double 40 times", files: () => contract(MERGES) },
  { title: "The same aliases in toolc.yaml", files: () => ({ "toolc.yaml": ALIASES }) },
  { title: "`$ref`s that double 40 times", files: () => shared(40, pair) },
  {
    title: "The same across 40 files",
    files: () => ({
      ...contract(withField("{ $ref: _0.yaml }")),
      ...Object.fromEntries(
        Array.from({ length: 40 }, (_, n) => [`contracts/_${n}.yaml`, pair(`{ $ref: _${n + 1}.yaml }`)]),
      ),
      "contracts/_40.yaml": "type: string",
    }),
  },
  {
    title: "A chain of 19,000 `$ref`s",
    files: () => shared(19_000, (next) => `{ type: array, items: ${next} }`),
  },
  {
    title: "40 unions multiplied by `allOf`",
    files: () =>
      contract(
        `input:\n  type: object\n  allOf:\n${lines(40, (n) => `    - anyOf: [{ properties: { a${n}: { type: string } } }, { properties: { b${n}: { type: string } } }]`)}`,
      ),
  },
  { title: "A schema 100 levels deep", files: () => contract(withField(nested(100))) },
  { title: "A schema 100,000 levels deep", files: () => contract(withField(nested(100_000))) },
  {
    title: "200,000 properties",
    files: () =>
      contract(
        `input:\n  type: object\n  properties:\n${lines(200_000, (n) => `    p${n}: { type: string }`)}`,
      ),
  },
  { title: "15 MB of one-letter values", files: () => contract(`input: [${"x,".repeat(7_500_000)}]\n`) },
  { title: "100,000 unknown keys", files: () => contract(lines(100_000, (n) => `key${n}: 1`)) },
  { title: "A contract of 100 MB", files: () => contract(`# ${"x".repeat(100 * 2 ** 20)}\n`) },
  { title: "import: 100,000 levels", files: () => toolList(nested(100_000)), args: IMPORT },
  {
    title: "import: `$ref`s that double 40 times",
    files() {
      const level = (n: number): object => ({
        type: "object",
        properties: { a: { $ref: `#/$defs/S${n}` }, b: { $ref: `#/$defs/S${n}` } },
      });
      const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`S${n}`, level(n + 1)]));
      return toolList(JSON.stringify({ ...level(0), $defs: { ...$defs, S40: { type: "string" } } }));
    },
    args: IMPORT,
  },
  { title: "import: 100 MB", files: () => toolList(`"${"x".repeat(100 * 2 ** 20)}"`), args: IMPORT },
  imported("a text of 14 MB", () => toolList(`{"type":"object","description":"${"x ".repeat(7e6)}x"}`)),
  imported("an API's `$ref`s that double 40 times", () => api(40, (a) => ({ properties: { a, b: a } }))),
  imported("an API's unions that double 40 times", () => api(40, (a) => ({ oneOf: [a, { items: a }] }))),
  imported("an API's chain of 19,000 `$ref`s", () => api(19_000, (items) => ({ items }))),
  imported("an API 100,000 levels deep", () => ({
    "tools.json": `{"openapi":"3.1.0","a":${deepList(100_000)}}`,
  })),
  imported("an API of 5 million values", () => ({
    "tools.json": `{"openapi":"3.1.0","a":${emptyMaps(5e6)}}`,
  })),
  imported("the same in a file that it refers to", () => ({
    ...api(1, () => ({ $ref: "more.json" })),
    "more.json": `{"enum":${emptyMaps(5e6)}}`,
  })),
  imported("mcp.json, 100,000 levels deep", () => servers(deepList(100_000)), "levels deep"),
  imported("mcp.json of 5 million values", () => servers(emptyMaps(5e6)), "commas and brackets"),
  imported("_imports.json, 100,000 levels deep", () => ({
    ...toolList("{}"),
    "contracts/_imports.json": deepList(100_000),
  })),
  {
    title: "tsconfig.json, 100,000 levels deep",
    files: () => ({ ...SMALL, "tsconfig.json": `{"a":${deepList(100_000)}}` }),
  },
  {
    title: "5 million values in what tsconfig.json extends",
    files: () => ({
      ...SMALL,
      "tsconfig.json": '{"extends":"./base.json"}',
      "base.json": `{"a":${emptyMaps(5e6)}}`,
    }),
  },
  {
    title: "lint: a baseline 100,000 levels deep",
    files: () => ({ ...SMALL, "toolc-lint-baseline.yaml": deepList(100_000) }),
    args: ["lint"],
  },
  evaluated("20,000 cases, the last one wrong", () => ({
    "evals/cases.yaml": `${lines(20_000, (n) => `- { ask: Case ${n}., expect: big }`)}- { ask: Last., expect: other }\n`,
  })),
  evaluated(
    "a system prompt of 100 MB",
    () => ({ "system.md": "x".repeat(100 * 2 ** 20) }),
    ["--system", "system.md"],
    "larger than",
  ),
];
