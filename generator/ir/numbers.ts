import { childOf, isObject, type Json, pointerKeys } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { PathStep } from "../../runtime/values/path.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { allowsType } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";

/** Rounding a bound does no harm: no argument can be that large and exact. */
const BOUND = /\/(?:m|exclusiveM)(?:inimum|aximum)$/;
const SCHEMA_VALUE = /^(.*)\/(?:(enum)\/\d+|(const)|default|examples\/\d+)$/s;
const EXAMPLE = /^\/examples\/\d+\/(input|output)(?=\/|$)/;

/** Finds numbers such as `1.10` or `12e3` that may have been meant as text, and integers that lose digits. */
export function checkNumbers(
  source: SourceFile,
  schemas: { input?: SchemaDocument; output?: SchemaDocument } = {},
): Finding[] {
  const findings: Finding[] = [];
  for (const [pointer, text] of source.parsed.respelled) {
    const value = Number(text);
    const report = (message: string, remedy: string): void => {
      findings.push(error("ambiguous-number", { file: source.file, pointer }, message, remedy));
    };
    if (/^-?\d+$/.test(text) && !Number.isSafeInteger(value)) {
      if (!BOUND.test(pointer))
        report(`${text} has more digits than a number can hold.`, `Make it text: "${text}".`);
    } else if (String(value) !== text && mayBeText(source, pointer, schemas)) {
      report(
        `YAML reads ${text} as the number ${value}.`,
        `Write "${text}" in quotes if it is text, or ${value} if it is a number.`,
      );
    }
  }
  return findings;
}

function mayBeText(
  source: SourceFile,
  pointer: string,
  schemas: { input?: SchemaDocument; output?: SchemaDocument },
): boolean {
  const example = EXAMPLE.exec(pointer);
  if (example) {
    const document = schemas[example[1] as "input" | "output"];
    const steps = stepsTo(source.valueAt(example[0]), pointer.slice(example[0].length));
    const found = document ? schemasAt(document, steps).filter(({ kind }) => kind !== "any") : [];
    return (["string", "number"] as const).every((type) =>
      found.some((schema) => allowsType(document as SchemaDocument, schema, type)),
    );
  }
  if (pointer.startsWith("/changes/")) return true;
  const [, parent, listed, fixed] = SCHEMA_VALUE.exec(pointer) ?? [];
  const schema = parent === undefined ? undefined : source.valueAt(parent);
  if (!isObject(schema)) return false;
  if (schema.type === undefined) return Boolean(listed ?? fixed);
  // Where only text is allowed, the schema itself refuses the number.
  const types = [schema.type].flat();
  return types.includes("string") && (types.includes("number") || types.includes("integer"));
}

function stepsTo(root: Json | undefined, pointer: string): PathStep[] {
  let value = root;
  return pointerKeys(pointer).map((key) => {
    const step = Array.isArray(value) ? "items" : { key };
    value = childOf(value, key);
    return step;
  });
}
