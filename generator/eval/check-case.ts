import { isObject, type Json } from "../../runtime/core/json.js";
import type { Origin, SchemaDocument } from "../../runtime/core/schema.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import { objectsAt, schemasAt } from "../../runtime/values/schema-path.js";
import { allowsType, isAlwaysPresent, propertyOf } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, onKey, suggest } from "../diagnostics/finding.js";
import { renamedRemedy } from "../ir/check-mentions.js";
import { type Contract, checkedOutputOf } from "../ir/contract.js";
import { explainMissingPath } from "../ir/missing-path.js";
import { checkValue } from "../schema/check-values.js";
import { finish } from "../schema/finish.js";
import { type Case, NONE } from "./case-format.js";

/** The newest version of each tool, by name. */
export type Contracts = ReadonlyMap<string, Contract>;

/** What the contracts refuse in a case. A case that no model could pass would be scored as the model's fault. */
export function checkCase({ at, expect, earlier, results, tools }: Case, contracts: Contracts): Finding[] {
  const findings: Finding[] = [];
  const add = (found: Finding[]): void => {
    for (const finding of found) findings.push(finding);
  };
  const find = (name: string, place: Origin): Contract | undefined => {
    const contract = contracts.get(name);
    if (!contract) findings.push(unknownTool(name, place, contracts));
    else if (tools && !tools.includes(name))
      findings.push(error("invalid-case", place, `This case does not offer ${name}.`, "Add it to `tools`."));
    return contract;
  };
  const checkOutput = (contract: Contract | undefined, output: Json | undefined, place: Origin): void => {
    const schema = contract && checkedOutputOf(contract);
    if (schema && output !== undefined) add(checkValue(schema, output, place, "value"));
  };

  for (const [index, name] of (tools ?? []).entries()) find(name, below(at, "tools", index));
  for (const { tool, input, at: place } of expect) {
    const contract = tool === undefined ? undefined : find(tool, below(place, "tool"));
    if (contract && input !== undefined) add(checkPart(contract.input, [], input, below(place, "input")));
  }
  for (const [name, output] of Object.entries(results))
    checkOutput(find(name, below(at, "results", name)), output, below(at, "results", name));
  for (const { tool, input = {}, output, at: place } of earlier.flatMap(({ calls }) => calls)) {
    const contract = find(tool, below(place, "tool"));
    if (contract) add(checkValue(contract.input, input, below(place, "input"), "value"));
    checkOutput(contract, output, below(place, "output"));
  }
  return findings;
}

function unknownTool(name: string, at: Origin, contracts: Contracts): Finding {
  const renamed = [...contracts.values()].find(({ formerly }) => formerly?.includes(name));
  const remedy = renamed
    ? renamedRemedy(renamed.name)
    : name === NONE
      ? `For an answer in words, write ${NONE} alone, without \`tool\`.`
      : suggest(name, [...contracts.keys(), NONE], "Name a tool that has a contract.");
  return error("unknown-tool", at, `There is no tool ${name}.`, remedy);
}

function mayBeAbsent(document: SchemaDocument, steps: PathStep[]): boolean {
  const last = steps.at(-1);
  if (typeof last !== "object") return false;
  return objectsAt(document, steps.slice(0, -1)).some((object) => {
    const property = propertyOf(object, last.key);
    return !property || !isAlwaysPresent(property);
  });
}

/** An expected input names only some fields, so it is checked value by value. */
function checkPart(document: SchemaDocument, steps: PathStep[], value: Json, at: Origin): Finding[] {
  const remedy = explainMissingPath(document, steps);
  if (remedy)
    return [onKey(error("unknown-field", at, `The input has no \`${formatPath(steps)}\`.`, remedy))];
  if (value === null && mayBeAbsent(document, steps)) return [];
  const schemas = schemasAt(document, steps);
  const takes = (type: "array" | "object"): boolean => schemas.some((one) => allowsType(document, one, type));
  if (Array.isArray(value) && takes("array"))
    return value.flatMap((item, index) => checkPart(document, [...steps, "items"], item, below(at, index)));
  if (isObject(value) && takes("object"))
    return Object.entries(value).flatMap(([key, part]) =>
      checkPart(document, [...steps, { key }], part, below(at, key)),
    );
  const definitions = new Map(Object.entries(document.definitions ?? {})) as Parameters<typeof finish>[1];
  const refusals = schemas.map((part) => checkValue(finish(part, definitions, at), value, at, "value"));
  return refusals.every(({ length }) => length > 0) ? (refusals[0] ?? []) : [];
}
