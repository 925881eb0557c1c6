import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import type { ValidatorFactory } from "../../runtime/core/validator.js";
import { isDecidedByType, resolve } from "../../runtime/values/schema-tree.js";
import { type JsonSchema, toJsonSchema } from "../../runtime/values/to-json-schema.js";
import { createValidator, type Validator } from "../../runtime/values/validator.js";
import { compileCheck } from "./ajv.js";
import { mapChildren } from "./map-schema.js";

/** Tools repeat small schemas, and a schema is compiled both to check examples and to be written out. */
const compiled = new Map<string, string>();
const MAX_REMEMBERED = 2000;

/** The source of a `ValidatorFactory`: one expression, which imports nothing. */
export function validatorSource(document: SchemaDocument): string {
  const checks: string[] = [];
  const collect = (schema: Schema): Schema => {
    const index = schema.check ?? schema.recheck;
    if (index !== undefined) checks[index] = checkSource(forAjv(document, schema));
    mapChildren(schema, collect);
    return schema;
  };
  for (const schema of [document.root, ...Object.values(document.definitions ?? {})]) collect(schema);
  return `(helpers) => [\n${checks.join(",\n")},\n]`;
}

export function validatorFactory(document: SchemaDocument): ValidatorFactory {
  return new Function(`return ${validatorSource(document)}`)();
}

const validators = new WeakMap<SchemaDocument, Validator>();

/** Runs the very source that is generated, so what the compiler confirms holds at run time. */
export function validatorFor(document: SchemaDocument): Validator {
  let validator = validators.get(document);
  if (!validator) {
    let built: Validator | undefined;
    const build = (): Validator => {
      built ??= createValidator(document, validatorFactory(document));
      return built;
    };
    // Sampling and encoding often get by without one check, so compiling waits for the first.
    validator = {
      document,
      accepts: (value, check) => build().accepts(value, check),
      errorsOf: (value, check) => build().errorsOf(value, check),
      branchOf: (union, value) => build().branchOf(union, value),
    };
    validators.set(document, validator);
  }
  return validator;
}

function checkSource(schema: JsonSchema): string {
  const key = JSON.stringify(schema);
  let source = compiled.get(key);
  if (source === undefined) {
    source = compileCheck(schema);
    if (compiled.size >= MAX_REMEMBERED) compiled.clear();
    compiled.set(key, source);
  }
  return source;
}

function forAjv(document: SchemaDocument, top: Schema): JsonSchema {
  if (top.kind === "never") return false;
  return toJsonSchema(
    { root: top },
    {
      annotations: false,
      node(schema): JsonSchema | undefined {
        if (schema.kind === "ref") return { anyCheck: [resolve(document, schema).check as number] };
        if (schema.kind !== "union" || isDecidedByType(schema)) return undefined;
        return {
          [schema.exclusive ? "oneCheck" : "anyCheck"]: schema.branches.map(({ check }) => check as number),
        };
      },
      // The double negation makes a broken rule one error, not a list of the ways to meet it.
      rule: (rule) => ({ not: { not: rule } }),
    },
  );
}
