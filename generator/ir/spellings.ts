import {
  childOf,
  isObject,
  type Json,
  type JsonType,
  jsonType,
  pointerKeys,
} from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { PathStep } from "../../runtime/values/path.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { allowsType } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";
import { readPlain } from "../load/build-value.js";
import type { SourceFile } from "../load/source-file.js";

export type Schemas = { input?: SchemaDocument; output?: SchemaDocument };

/** Rounding a bound does no harm: no argument can be that large and exact. */
const BOUND = /\/(?:m|exclusiveM)(?:inimum|aximum)$/;
/** Unlike `12e3`, which may be an id, nobody means `1.0e-7` as text. */
const SCIENTIFIC = /\.\d*e[-+]/i;
const SCHEMA_VALUE = /^(.*)\/(?:(enum)\/\d+|(const)|default|examples\/\d+)$/s;
const EXAMPLE = /^\/examples\/\d+\/(input|output)(?=\/|$)/;

/** Finds values such as `1.10`, `12e3` or `NULL` that may be meant as text, and integers that lose digits. */
export function checkSpellings(source: SourceFile, schemas: Schemas = {}): Finding[] {
  const findings: Finding[] = [];
  for (const [pointer, text] of source.parsed.respelled) {
    const value = readPlain(text);
    const report = (message: string, remedy: string): void => {
      findings.push(error("ambiguous-value", { file: source.file, pointer }, message, remedy));
    };
    if (/^-?\d+$/.test(text) && !Number.isSafeInteger(value)) {
      if (!BOUND.test(pointer))
        report(`${text} has more digits than a number can hold.`, `Make it text: "${text}".`);
    } else if (
      String(value) !== text &&
      !SCIENTIFIC.test(text) &&
      mayBeEither(source, pointer, jsonType(value), schemas)
    ) {
      report(
        `YAML reads ${text} as ${value}.`,
        `Write "${text}" in quotes if it is text, and ${value} if not.`,
      );
    }
  }
  return findings;
}

/** Where only text is allowed, the schema itself refuses the value. */
function mayBeEither(source: SourceFile, pointer: string, type: JsonType, schemas: Schemas): boolean {
  const example = EXAMPLE.exec(pointer);
  if (example) {
    const document = schemas[example[1] as keyof Schemas];
    if (!document) return false;
    const steps = stepsTo(source.valueAt(example[0]), pointer.slice(example[0].length));
    const found = schemasAt(document, steps).filter(({ kind }) => kind !== "any");
    return (["string", type] as const).every((each) =>
      found.some((schema) => allowsType(document, schema, each)),
    );
  }
  if (pointer.startsWith("/changes/")) return true;
  // As in `x-since: 1.10`. Deeper down, an `x-` key may hold schemas for aliases.
  if (/^\/x-[^/]*$/.test(pointer)) return type === "number";
  const [, parent, listed, fixed] = SCHEMA_VALUE.exec(pointer) ?? [];
  const schema = parent === undefined ? undefined : source.valueAt(parent);
  if (!isObject(schema)) return false;
  if (schema.type === undefined) return Boolean(listed ?? fixed);
  const types = [schema.type].flat().map((name) => (name === "integer" ? "number" : name));
  return types.includes("string") && types.includes(type);
}

function stepsTo(root: Json | undefined, pointer: string): PathStep[] {
  let value = root;
  return pointerKeys(pointer).map((key) => {
    const step = Array.isArray(value) ? "items" : { key };
    value = childOf(value, key);
    return step;
  });
}
