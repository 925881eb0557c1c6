import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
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
    "# toolc-ignore missing-type, missing-field-description: Anything goes.\nextra: {}",
  ])("suppresses: %j", async (fields) => {
    expect(await found(fields)).toEqual([]);
  });

  test("covers only its own block, and is reported where it suppresses nothing", async () => {
    const fields = `# toolc-ignore missing-unit: Set by the vendor.\nhost: { type: string, description: Its address. }\n${WAIT}`;
    expect(codesOf(await found(fields))).toEqual(["unused-suppression", "missing-unit"]);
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
    const options = { root, paths: [file], fix: true };
    await lint(options);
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
    .replace(/description: (Echoes.*)/, 'default: 3\n      description: "$1"');

  test("keeps comments and layout, and adds nothing that refuses a value", async () => {
    expect(await fixed("contracts/a.yaml", before)).toBe(after);
  });

  test.runIf(process.platform !== "win32")("keeps a file's permissions", async () => {
    const root = tempDirectory();
    writeFiles(root, { "contracts/a.yaml": before });
    chmodSync(join(root, "contracts/a.yaml"), 0o600);
    expect(await lint({ root, fix: true })).toMatchObject({ fixed: 3 });
    expect(statSync(join(root, "contracts/a.yaml")).mode & 0o777).toBe(0o600);
  });

  test("keeps a byte order mark and CRLF", async () => {
    const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    expect(await fixed("contracts/a.yaml", windows(before))).toBe(windows(after));
  });

  test("turns parallel off for a write, and leaves its defaults alone", async () => {
    const write = `${head("idempotent_write")}parallel: true # Why not?\ninput: { properties: { count: { type: integer, description: Defaults to 3. } } }\n`;
    expect(await fixed("contracts/a.yaml", write)).toBe(write.replace("parallel: true", "parallel: false"));
  });

  test.each([
    "limit: { type: integer, maximum: 2, description: Defaults to 3. }",
    "password: &text { type: string, description: Some text. }\nhost: *text",
  ])("leaves alone: %j", async (fields) => {
    expect(await fixed("contracts/a.yaml", withFields(fields))).toBe(withFields(fields));
  });

  test.each(["update_host", "create_host", "host_settings", "get_or_set_host"])(
    "adds no default to %s in a list",
    async (name) => {
      const port = { type: "integer", description: "Defaults to 22." };
      const list = JSON.stringify([{ name, inputSchema: { type: "object", properties: { port } } }]);
      expect(await fixed("tools.json", list)).toBe(list);
    },
  );

  test.each([0, 2, "\t"])("edits each place in a JSON list with the indent %j", async (indent) => {
    const list = (limit) =>
      JSON.stringify(
        ["list_a", "list_b"].map((name) => ({
          name,
          inputSchema: { type: "object", properties: { limit } },
        })),
        null,
        indent,
      );
    const description = "Rows (default: 10)";
    expect(await fixed("tools.json", list({ type: "number", description }))).toBe(
      list({ type: "number", default: 10, description }),
    );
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
