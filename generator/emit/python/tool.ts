import { isFromKey } from "../../../runtime/core/backend.js";
import type { Property, Schema, SchemaDocument } from "../../../runtime/core/schema.js";
import { resolve } from "../../../runtime/values/schema-tree.js";
import renderTool from "../../../templates/python/tool.py.hbs";
import type { Contract } from "../../ir/contract.js";
import { Models } from "./models.js";
import { docstring, pythonString } from "./text.js";

/** By group, as `isort` has them. */
const IMPORTS: [module: string, names: string[]][][] = [
  [["typing", ["TYPE_CHECKING", "Annotated", "Any", "Literal", "Never", "TypeAlias"]]],
  [
    ["pydantic", ["Field", "JsonValue"]],
    ["typing_extensions", ["TypeAliasType"]],
  ],
  [
    [".._context", ["ExecutorContext"]],
    [".._types", ["ABSENT", "Absent", "Model", "OpenModel", "Tool"]],
  ],
];

const ANY: Schema = { kind: "any" };
const CONTEXT_VALUE: Schema = {
  kind: "union",
  branches: [{ kind: "string" }, { kind: "number", integer: true }, { kind: "number" }, { kind: "boolean" }],
};

/** The types of a tool's newest version, as its executor or as an agent sees them. */
export function toolModule(contract: Contract, name: string, side: "executor" | "agent"): string {
  const { purpose, file, version, input, output = { root: ANY }, policy } = contract;
  const models = new Models();
  if (side === "agent") models.declare("Input", input, "input");
  else {
    const renamed = Object.entries(policy.backend?.fields ?? {}).map(
      ([field, how]) => [field, how.name ?? field] as const,
    );
    models.declare("Input", withSupplied(contract), "executor's input", new Map(renamed));
  }
  models.declare("Output", output, "output");
  const errors = side === "executor" && errorsOf(contract, models);
  models.use("Tool");
  const groups = IMPORTS.map((group) =>
    group.flatMap(([module, names]) => {
      const used = names.filter((one) => models.used.has(one));
      return used.length > 0 ? `from ${module} import ${used.join(", ")}` : [];
    }),
  );
  return renderTool({
    doc: docstring([purpose, `Source: ${file}`]),
    imports: groups
      .filter(({ length }) => length > 0)
      .flatMap((group, index) => (index > 0 ? ["", ...group] : group)),
    classes: models.classes,
    aliases: models.aliases,
    errors,
    name: pythonString(name),
    version,
  });
}

function errorsOf({ policy: { errors } }: Contract, models: Models): { type: string; doc: string } {
  models.used.add("TypeAlias").add("ExecutorContext");
  const codes = errors.map(({ code }) => pythonString(code)).join(", ");
  return {
    type: codes ? `${models.use("Literal")}[${codes}]` : models.use("Never"),
    doc: docstring([
      "What `ctx.fail` may report.",
      errors.map(({ code, message }) => `- ${code}: ${message}`).join("\n"),
    ]),
  };
}

/** The input, with the fields that the binding adds to what the model gives. */
function withSupplied({ input, policy }: Contract): SchemaDocument {
  const supplied = Object.entries(policy.backend?.fields ?? {}).flatMap(([name, how]): Property[] => {
    if (how.from === undefined && how.value === undefined) return [];
    const isText = isFromKey(how) || typeof how.value === "string";
    return [{ name, required: true, schema: isText ? { kind: "string" } : how.from ? CONTEXT_VALUE : ANY }];
  });
  const extended = (given: Schema): Schema => {
    const schema = resolve(input, given);
    if (schema.kind === "union") return { ...schema, branches: schema.branches.map(extended) };
    return schema.kind === "object" ? { ...schema, properties: [...schema.properties, ...supplied] } : schema;
  };
  return supplied.length > 0 ? { ...input, root: extended(input.root) } : input;
}
