import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject } from "../../generator/compile/project.js";
import { lint } from "../../generator/index.js";
import { readFiles, tempDirectory, writeFiles } from "../support/project.js";
import { codesOf, lintFiles } from "./support.js";

const head = (idempotency = "read_only") =>
  `name: ping_host\nversion: 1\npurpose: See whether a machine answers.\nuseWhen: [Asked.]\ndoesNotReturn: More.\nidempotency: ${idempotency}\n`;
const withFields = (fields) => `${head()}input:\n  properties:\n${fields.replace(/^(?=.)/gm, "    ")}\n`;
const WAIT = "timeout:\n  type: integer\n  description: How long to wait.";

describe("a toolc-ignore comment", () => {
  const found = async (fields) => lintFiles({ "contracts/a.yaml": withFields(fields) });

  test.each([
    `# toolc-ignore missing-unit: Set by the vendor.\n${WAIT}`,
    `${WAIT} # toolc-ignore missing-unit: Set by the vendor.`,
    `${WAIT}\n# toolc-ignore-file missing-unit -- Set by the vendor.`,
    "# toolc-ignore missing-type, missing-field-description: Anything goes.\nextra: { description: TODO }",
  ])("suppresses: %j", async (fields) => {
    expect(await found(fields)).toEqual([]);
  });

  test("covers only its own block, and is reported where it suppresses nothing", async () => {
    const fields = `# toolc-ignore missing-unit: Set by the vendor.\nhost: { type: string, description: Its address. }\n${WAIT}`;
    expect(codesOf(await found(fields))).toEqual(["unused-suppression", "missing-unit"]);
  });

  test("covers only its own field, of several that make one finding", async () => {
    const fields = `# toolc-ignore missing-unit: Set by the vendor.\n${WAIT}\n${WAIT.replace("timeout", "delay")}`;
    expect(await found(fields)).toMatchObject([{ code: "missing-unit", field: "delay" }]);
  });

  test("needs a reason and a known rule", async () => {
    expect(codesOf(await found(`# toolc-ignore missing-unit\n${WAIT}`))).toEqual([
      "invalid-suppression",
      "missing-unit",
    ]);
    const [unknown] = await found(`# toolc-ignore mising-unit: Set by the vendor.\n${WAIT}`);
    expect(unknown).toMatchObject({
      code: "unknown-rule",
      column: 20,
      remedy: "Did you mean `missing-unit`?",
    });
  });

  test("is not reported in a version that is no longer linted", async () => {
    const first = withFields(`# toolc-ignore missing-unit: Set by the vendor.\n${WAIT}`);
    const files = {
      "contracts/v1.yaml": first,
      "contracts/v2.yaml": first.replace("version: 1", "version: 2"),
    };
    expect(await lintFiles(files)).toEqual([]);
  });

  test.each(["\r\n", "\r"])("is read between the line ends %j", async (end) => {
    const text = withFields(`# toolc-ignore missing-unit: Set by the vendor.\n${WAIT}`).replaceAll("\n", end);
    expect(await lintFiles({ "contracts/a.yaml": text })).toEqual([]);
  });

  test("is not read inside text", async () => {
    const fields = "extra:\n  description: |\n    # toolc-ignore-file missing-type: No.";
    expect(codesOf(await found(fields))).toEqual(["missing-type"]);
  });
});

describe("--fix", () => {
  async function fixed(file, before) {
    const root = tempDirectory();
    writeFiles(root, { [file]: before });
    const options = { root, paths: [file], fix: true, preset: "strict" };
    const { fixable } = await lint({ ...options, fix: false });
    expect(await lint(options)).toMatchObject({ fixed: fixable });
    const after = readFiles(root);
    expect(await lint(options)).toMatchObject({ fixed: 0 });
    expect(readFiles(root)).toEqual(after);
    expect(Object.keys(after)).toEqual([file]);
    return after[file];
  }

  const before = withFields(`# The login.
password: { type: string,   description: For the host. } # Kept.
limit:
  type: integer   # Kept too.
  description: Echoes to send, as in rule #4 of the guide. Defaults to 3.
speed: { type: string, description: One of slow or fast. }`);
  const after = before
    .replace("description: For", "x-sensitive: true, description: For")
    .replace(/description: (Echoes.*)/, 'description: "$1"');

  test("keeps comments and layout, and adds nothing that refuses a value", async () => {
    expect(await fixed("contracts/a.yaml", before)).toBe(after);
  });

  test.runIf(process.platform !== "win32")("keeps a file's permissions", async () => {
    const root = tempDirectory();
    writeFiles(root, { "contracts/a.yaml": before });
    chmodSync(join(root, "contracts/a.yaml"), 0o600);
    expect(await lint({ root, fix: true, preset: "strict" })).toMatchObject({ fixed: 2 });
    expect(statSync(join(root, "contracts/a.yaml")).mode & 0o777).toBe(0o600);
  });

  test("keeps a byte order mark and CRLF", async () => {
    const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    expect(await fixed("contracts/a.yaml", windows(before))).toBe(windows(after));
  });

  test.each([
    [
      "a comment above the key that it is about",
      "password:\n  type: string\n  # Ask Sam.\n  description: For the host.",
      "password:\n  type: string\n  x-sensitive: true\n  # Ask Sam.\n  description: For the host.",
    ],
    [
      "an explicit key whole",
      "password:\n  type: string\n  ? description\n  : For the host.",
      "password:\n  type: string\n  x-sensitive: true\n  ? description\n  : For the host.",
    ],
    [
      "a toolc-ignore comment out of the text",
      "code:\n  type: string\n  description: Such as #1042 # toolc-ignore missing-unit: None.",
      'code:\n  type: string\n  description: "Such as #1042" # toolc-ignore missing-unit: None.',
    ],
  ])("keeps %s", async (_, from, to) => {
    expect(await fixed("contracts/a.yaml", withFields(from))).toBe(withFields(to));
  });

  test.each([
    [
      "keys in a comment between braces",
      withFields("code: { description: such as #1, maxLength: 3\n  , type: string }"),
    ],
    [
      "an input that an output refers to",
      `${withFields("password: { type: string }")}output: { properties: { echo: { $ref: "#/input/properties/password" } } }\n`,
    ],
    [
      "what an approver must see",
      `${head("idempotent_write")}approval: required\ninput: { properties: { email: { type: string } } }\n`,
    ],
    ["a file whose lines end in CR", withFields("password:\n  type: string").replaceAll("\n", "\r")],
    [
      "a default in prose",
      withFields("currency: { type: string, description: 'UUID of the currency (default: EUR)' }"),
    ],
    ["an anchor", withFields("password: &text { type: string, description: Some text. }\nhost: *text")],
    ["a header", withFields("password: { type: string, x-mcp-header: Pass, description: For the host. }")],
    ["a value that a comment cuts short", withFields("code:\n  type: string\n  default: such as #1042")],
    ["a parallel write", `${head("idempotent_write")}parallel: true\ninput: { type: object }\n`],
    [
      "an output",
      `${head()}input: { type: object }\noutput: { properties: { password: { type: string } } }\n`,
    ],
  ])("leaves alone %s", async (_, text) => {
    expect(await fixed("contracts/a.yaml", text)).toBe(text);
  });

  test("leaves a tool list alone", async () => {
    const properties = {
      password: { type: "string" },
      port: { type: "integer", description: "Defaults to 22." },
    };
    const list = JSON.stringify([{ name: "get_host", inputSchema: { type: "object", properties } }]);
    expect(await fixed("tools.json", list)).toBe(list);
  });

  test("changes nothing of a compiled input but its texts and marks", async () => {
    const compiled = async (text) => {
      const { tools } = await openProject(
        { root: tempDirectory() },
        undefined,
        new Map([["contracts/a.yaml", text]]),
      );
      return JSON.stringify(tools[0].versions, (key, value) =>
        ["description", "sensitive"].includes(key) ? undefined : value,
      );
    };
    expect(await compiled(await fixed("contracts/a.yaml", before))).toBe(await compiled(before));
  });
});

test.each([
  ["The order # as printed on the receipt.", true],
  ["Goes to the # channel of the team", true],
  ["Such as #1042", true],
  ["Code of the order. # Ask Sam about this.", false],
  ["Code of the order  # from the old system", false],
  ["Code of the order # TODO: say more.", false],
])("text before a comment: %j", async (text, isCut) => {
  const diagnostics = await lintFiles({
    "contracts/a.yaml": withFields(`code:\n  type: string\n  description: ${text}`),
  });
  expect(codesOf(diagnostics)).toEqual(isCut ? ["text-cut-by-comment"] : []);
});
