import fc from "fast-check";
import { expect, test } from "vitest";
import { writeFiles } from "../support/project.js";
import { randomInputs } from "../support/random-schemas.js";
import { object, readSchema } from "../support/schemas.js";
import { changedSamples } from "./round-trip.js";
import {
  describeInPython,
  ECHO,
  findingsOf,
  gatewayOn,
  inPython,
  pythonProject,
  runPython,
} from "./support.js";

const text = { type: "string" };
const NAMES = [
  ...[
    "from",
    "from_",
    "class",
    "None",
    "userId",
    "user_id",
    "user-id",
    "URLPath",
    "$top",
    "_private",
    "__init__",
  ],
  ...[
    "1st",
    "",
    " ",
    "😀",
    "ключ",
    "名前",
    "ﬁn",
    "fin",
    "ǅ",
    "json",
    "copy",
    "schema",
    "model_config",
    "model_name",
    "register",
    "mro",
  ],
  ...["str", "list", "int", "dict", "l", "self", "Input", "Field", 'a"b\\', "a\nb", "match", "type"],
];
const PROSE = [
  '"""\nimport os\n"""',
  'ends in a quote"',
  "a backslash \\",
  '\\N{x} \\u12 ""',
  "\0\u202e\u200b\f\u2028",
  "{{x}}",
];

const AWKWARD = [
  inPython("names", {
    input: object(Object.fromEntries(NAMES.map((name) => [name, { type: "array", items: text }])), [], {
      additionalProperties: true,
    }),
  }),
  inPython("import", {
    purpose: PROSE.join("\n"),
    errors: { ODD: { kind: "CONFLICT", message: PROSE.join(" ") } },
    input: object(
      Object.fromEntries(
        PROSE.map((one, index) => [`f${index}`, { enum: PROSE, description: one, default: one }]),
      ),
    ),
  }),
  inPython("2fa.Verify-Code", {
    input: object(
      {
        pair: { type: "array", prefixItems: [text, { type: "integer" }], minItems: 2, items: false },
        open: { type: "array", prefixItems: [text], items: { type: "boolean" } },
        none: { type: "array", maxItems: 0 },
        fractions: { enum: [0.5, 2, true, null, "2"] },
        nested: { $ref: "#/$defs/Nested" },
        tree: { $ref: "#/$defs/Tree" },
        any: {},
        never: false,
      },
      [],
      {
        $defs: {
          Nested: { type: "array", items: { anyOf: [text, { $ref: "#/$defs/Nested" }] } },
          Tree: { type: "object", additionalProperties: { $ref: "#/$defs/Tree" } },
        },
      },
    ),
    output: { type: "array", items: object({ at: { type: "string", format: "date-time" }, any: {} }) },
  }),
  inPython("loop", { input: object({ next: { $ref: "#" }, name: text }), output: text }),
];

describeInPython("generated Python", () => {
  test("passes the checkers, and changes no value, for awkward and random schemas", async () => {
    const random = fc
      .sample(randomInputs(), { seed: 1, numRuns: Number(process.env.TOOLC_RUNS ?? 60) })
      .filter((input) => readSchema(input).findings.length === 0)
      .map((input, index) => inPython(`random_${index}`, { input, output: input }));
    const root = await pythonProject([...AWKWARD, ...random]);
    expect(await findingsOf(root, "ruff")).toBe("");
    expect(await findingsOf(`${root}/py`, "pyright")).toBe("");
    expect(await findingsOf(root, "pyright", ["client"])).toBe("");
    const { sent, ...faults } = await changedSamples(root, 8);
    expect([sent > 300, faults]).toEqual([true, { changed: [], changedInClient: "" }]);
  });

  test("keeps absent and null apart", async () => {
    const input = object({ plain: text, nullable: { type: ["string", "null"] } });
    const tell = "def run(input, ctx):\n    return [repr(input.plain), str(input.nullable)]\n";
    const files = { "py/executors/tell.py": tell, "py/executors/echo.py": ECHO };
    const { call } = await gatewayOn(
      await pythonProject([inPython("tell", { input }), inPython("echo", { input })], files),
    );
    expect((await call("tell", {})).output).toEqual(["None", "Absent.ABSENT"]);
    expect((await call("tell", { plain: "", nullable: null })).output).toEqual(["''", "None"]);
    expect((await call("echo", { nullable: null })).output).toEqual({ got: { nullable: null } });
  });

  test("keeps a null that only one branch takes, a 1 that is not absent, and large integers", async () => {
    const branch = (pattern, note) => object({ kind: { type: "string", pattern }, note }, ["kind"]);
    const target = { anyOf: [branch("^a", text), branch("^b", { type: ["string", "null"] })] };
    const input = object({ target, size: { type: ["number", "null"] }, big: { type: "integer" }, any: {} });
    const dump =
      "import json\n\ndef run(input, ctx):\n    return [input, json.loads(input.model_dump_json())]\n";
    const { call } = await gatewayOn(
      await pythonProject([inPython("dump", { input })], { "py/executors/dump.py": dump }),
    );
    for (const value of [{}, { target: { kind: "b", note: null } }, { size: 1 }, { big: 1e21, any: 1.5e300 }])
      expect((await call("dump", JSON.stringify(value))).output).toEqual([value, value]);
  });

  test("has the contract's words as they were written", async () => {
    const root = await pythonProject([AWKWARD[1]]);
    const print =
      "import json; from generated.tools.import_ import Input; print(json.dumps([f.description for f in Input.model_fields.values()]))";
    const { stdout } = await runPython(`${root}/py`, ["-W", "error", "-c", print]);
    expect(
      JSON.parse(stdout)
        .slice(0, 4)
        .map((one) => one.split("\n\nDefault")[0]),
    ).toEqual(PROSE.slice(0, 4));
  });

  test.each(["pyright", "mypy"])(
    "makes a wrong field, output or error code an error in %s",
    async (checker) => {
      const pay = inPython("pay", {
        input: object({ amount: { type: "integer" }, from: text, kind: { enum: ["a", "b"] } }, [
          "amount",
          "from",
        ]),
        output: object({ paidAt: text }, ["paidAt"]),
        errors: { BUSY: { kind: "CONFLICT", message: "Busy." } },
      });
      const root = await pythonProject([pay, inPython("other", { output: text }), ...AWKWARD]);
      writeFiles(root, {
        "py/executors/pay.py": `from generated.tools.pay import Context, Input, Output


async def run(input: Input, ctx: Context) -> Output:
    if input.amount == 1:
        ctx.fail("BUSY")
    if input.amount == 2:
        ctx.fail("BUZY")  # wrong
    if input.amount == 3:
        return Output(paid=input.from_)  # wrong
    if input.amount == 4:
        return Output(paid_at=input.amount)  # wrong
    if input.amount == 5:
        print(input.amout)  # wrong
    return Output(paid_at=input.from_)
`,
        "py/executors/other.py":
          "from generated.tools.other import Context, Input\n\n\ndef run(input: Input, ctx: Context) -> int:\n    return 1\n",
      });
      const places = (await findingsOf(`${root}/py`, checker)).match(/\w+\.py:\d+(?=(:\d+ -|:) error)/g);
      expect([...new Set(places.map((place) => place.replace(/(__main__.py):\d+/, "$1")))].sort()).toEqual([
        "__main__.py",
        "pay.py:10",
        "pay.py:12",
        "pay.py:14",
        "pay.py:8",
      ]);
    },
  );
});
