import { isObject, type Json, partAt } from "../../runtime/core/json.js";
import type { JsonSchema } from "../../runtime/values/to-json-schema.js";
import { literal } from "../print/literal.js";

// ajv's module for a schema repeats the schema, and spends nine lines on each error. These patterns know its
// layout, which is why its version is pinned. No string in the code can be taken for a line: none holds a break.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;

/** What stands around the function's body: its constants, among them a copy of the schema, and its own list of errors. */
const MODULE =
  /^(?:.*\n){3}([\s\S]*?)^function validate0\(.*\nlet vErrors = null;\nlet errors = 0;\n([\s\S]*)^validate0\.errors = vErrors;/m;
const UNNEEDED = /^const (schema0 = .*|func\d+ = Object\.prototype\.hasOwnProperty;)\n|^\n/gm;
/** A rule takes back the errors that trying it has added. Setting their count is now enough. */
const RESET = /^if\(vErrors !== null\)\{\n(?:.*\n){6}\}\n/gm;
/** ajv notes after each keyword whether it held. Only rules read that, and its own optimizer takes half as long again. */
const NOTE = /^(?:const |let |var )?((?:valid|_errs)\d+) = .*\n|^if\(!valid\d+\)\{\n\}\n(?!else)/gm;
const READ = /\b(?:valid|_errs)\d+\b(?! = )/g;
const ERROR = new RegExp(
  String.raw`^const err\d+ = \{(?:instancePath(?::instancePath\+((?:${STRING}|[^"\n])*?))?,schemaPath:(${STRING}),keyword:(${STRING}),params:\{(.*)\})?\};
if\(vErrors === null\)\{\n.*\n\}\nelse \{\n.*\n\}\nerrors\+\+;`,
  "gm",
);
const KEY_PARAMETER = /^(?:missing|additional)Property: (.*)$/;
/** A use of one of those constants, or of the count of errors. The first group is only there to pass over strings. */
const USE = new RegExp(
  String.raw`(${STRING})|\bschema0((?:\.[\w$]+|\[(?:\d+|${STRING})\])+)|\b(func\d+\.call)\b|(?<![.\w$])errors\b`,
  "g",
);
const STEP = new RegExp(String.raw`\.([\w$]+)|\[(\d+|${STRING})\]`, "g");

/** ajv's standalone module as the source of a `CompiledCheck`. */
export function shortened(module: string, schema: JsonSchema): string {
  if (schema === false) return '(_, faults) => faults.push(["false schema","",0])';
  if (Object.keys(schema).length === 0) return "() => {}";
  const [, constants = "", code] = MODULE.exec(module) ?? [];
  if (code === undefined)
    throw new Error("ajv has written a validator in a layout that toolc does not know.");
  let site = 0;
  const body = withoutUnused(code)
    .replace(ERROR, (_, path = '""', schemaPath?: string, keyword?: string, parameters = "") => {
      // Rule number n is compiled as `allOf/n/not`.
      const key = keyword === '"not"' ? schemaPath?.split("/").at(-2) : KEY_PARAMETER.exec(parameters)?.[1];
      // An error inside a rule is only counted.
      return `faults.push([${keyword ? [keyword, path, site++, ...(key ? [key] : [])] : []}]);`;
    })
    .replace(RESET, "");
  const parts: string[] = [];
  const declare = (path: string): string =>
    `part${parts.push(`const part${parts.length} = ${partOf(schema, path)};\n`) - 1}`;
  const used = body.replace(
    USE,
    (_, text, path, hasOwn) => text ?? (path ? declare(path) : hasOwn ? "Object.hasOwn" : "faults.length"),
  );
  const check = `(data, faults) => {\n${used}}`;
  const declarations = constants.replace(UNNEEDED, "") + parts.join("");
  return declarations ? `(() => {\n${declarations}return ${check}\n})()` : check;
}

function withoutUnused(code: string): string {
  const read = new Set(code.match(READ));
  const shorter = code.replace(NOTE, (line, name) => (read.has(name) ? line : ""));
  return shorter === code ? code : withoutUnused(shorter);
}

/** What the code reads of the schema: a list, or the names of an object's properties. */
function partOf(schema: JsonSchema, path: string): string {
  const keys = [...path.matchAll(STEP)].map(
    ([, name, quoted]) => name ?? String(JSON.parse(quoted as string)),
  );
  const part = partAt(schema, keys) as Json;
  const needed = isObject(part) ? Object.fromEntries(Object.keys(part).map((key) => [key, 1])) : part;
  return literal(needed);
}
