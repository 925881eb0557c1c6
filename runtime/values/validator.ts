import { type Json, jsonType } from "../core/json.js";
import type { Schema, SchemaDocument, UnionSchema } from "../core/schema.js";
import type { CheckError, CompiledCheck, ValidatorFactory } from "../core/validator.js";
import { canonicalJson, jsonEqual } from "./canonical.js";
import { isMultiple } from "./decimal.js";
import { hasFormat } from "./formats.js";
import { namesAnother } from "./likely-branches.js";
import { compilePattern } from "./pattern.js";
import { forEachSchema, isDecidedByType } from "./schema-tree.js";

/** A schema with its compiled checks. `check` is a node's index; the root's is 0. */
export interface Validator {
  readonly document: SchemaDocument;
  accepts(value: Json, check?: number): boolean;
  errorsOf(value: Json, check: number): CheckError[];
  /** The first branch that a valid value fits. */
  branchOf(union: UnionSchema, value: Json): Schema | undefined;
}

export function createValidator(document: SchemaDocument, factory: ValidatorFactory): Validator {
  // Without these, each level of a recursive union would multiply the work of the levels below it.
  let verdicts: Map<Json, boolean>[] = [];
  const recursive = document.definitions !== undefined;

  const faultsOf = (index: number, value: Json): CheckError[] => {
    const faults: CheckError[] = [];
    (checks[index] as CompiledCheck)(value, faults);
    return faults;
  };

  const passes = (index: number, value: Json): boolean => {
    if (!recursive || typeof value !== "object") return faultsOf(index, value).length === 0;
    const known = verdicts[index] ?? new Map<Json, boolean>();
    verdicts[index] = known;
    const verdict = known.get(value) ?? faultsOf(index, value).length === 0;
    known.set(value, verdict);
    return verdict;
  };

  let branches: Schema[] | undefined;
  const isRuledOut = (index: number, value: Json): boolean => {
    branches ??= branchesByCheck(document);
    const branch = branches[index];
    return branch !== undefined && namesAnother(document, branch, value);
  };

  const checks = factory({
    countPasses(indexes, value, enough) {
      let count = 0;
      for (const index of indexes)
        if (!isRuledOut(index, value) && passes(index, value) && ++count === enough) break;
      return count;
    },
    hasFormat,
    isAmong: (values, value) => values.some((member) => jsonEqual(member, value)),
    isMultiple,
    isUnique: (items) => new Set(items.map(canonicalJson)).size === items.length,
    lengthOf,
    pattern: compilePattern,
  });

  const errorsOf = (value: Json, check: number): CheckError[] => {
    try {
      return faultsOf(check, value);
    } finally {
      if (recursive) verdicts = [];
    }
  };
  const accepts = (value: Json, check = 0): boolean => errorsOf(value, check).length === 0;

  return {
    document,
    accepts,
    errorsOf,
    branchOf: (union, value) =>
      isDecidedByType(union)
        ? union.branches.find(({ kind }) => kind === jsonType(value))
        : union.branches.find(
            (branch) => !namesAnother(document, branch, value) && accepts(value, branch.check),
          ),
  };
}

function branchesByCheck(document: SchemaDocument): Schema[] {
  const branches: Schema[] = [];
  forEachSchema(document, (schema) => {
    if (schema.kind !== "union" || isDecidedByType(schema)) return;
    for (const branch of schema.branches) branches[branch.check as number] = branch;
  });
  return branches;
}

/** In code points, as JSON Schema counts. */
export function lengthOf(text: string): number {
  let length = text.length;
  for (let index = 0; index < text.length; index++) {
    if ((text.codePointAt(index) as number) > 0xffff) length--;
  }
  return length;
}
