/** Inputs that would take without bound if they were read as written. */
export interface Oversized {
  title: string;
  files(): Record<string, string>;
  args?: string[];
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
];
