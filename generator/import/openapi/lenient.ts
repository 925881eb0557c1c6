import { parse } from "yaml";
import { isObject, type Json, pointerKeys } from "../../../runtime/core/json.js";
import { excessOf } from "../../config/json-size.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { MAX_NESTING } from "../../load/limits.js";
import type { SourceFile } from "../../load/source-file.js";

/**
 * A file of a description, which its user seldom wrote and cannot correct. What a contract may not have, such as
 * a repeated key, a YAML tag or a control character, is read as other OpenAPI tools read it.
 */
export function readLeniently(source: SourceFile): { value?: Json; findings: Finding[] } {
  const json = source.failure ? undefined : asJson(source.text);
  if (json !== undefined) return { value: json, findings: [] };
  const { value, findings } = source.parsed;
  const [fault] = findings.filter(({ severity }) => severity === "error");
  if (!fault) {
    respell(source);
    return { value, findings: [] };
  }
  const isQuirk =
    fault.code === "duplicate-key" || (fault.code === "invalid-syntax" && !/\.json$/i.test(source.file));
  const read = isQuirk ? asYaml(source.text) : undefined;
  return read === undefined ? { findings: [fault] } : { value: read, findings: [] };
}

/** YAML reads an unquoted `1.10` as 1.1, also among the values of a string. */
function respell(source: SourceFile): void {
  for (const [pointer, text] of source.parsed.respelled) {
    const [, parent] = /^(.*)\/enum\/\d+$/s.exec(pointer) ?? [];
    const schema = parent === undefined ? undefined : source.valueAt(parent);
    if (isObject(schema) && schema.type === "string" && Array.isArray(schema.enum))
      schema.enum[Number(pointerKeys(pointer).at(-1))] = text;
  }
}

function asJson(text: string): Json | undefined {
  if (!/^\s*\{/.test(text) || excessOf(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function asYaml(text: string): Json | undefined {
  try {
    const options = { uniqueKeys: false, merge: true, strict: false, resolveKnownTags: false } as const;
    const value = parse(text, { ...options, logLevel: "error" });
    return nestsWithin(value, MAX_NESTING) ? value : undefined;
  } catch {
    return undefined;
  }
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((part) => nestsWithin(part, levels - 1));
}
