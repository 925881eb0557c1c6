import type { Change } from "../../runtime/core/contract.js";
import type { Origin, SchemaDocument } from "../../runtime/core/schema.js";
import { describeSchema } from "../../runtime/values/describe.js";
import { formatPath, keySteps, type PathStep, startsWithPath } from "../../runtime/values/path.js";
import { objectsAt, schemasAt } from "../../runtime/values/schema-path.js";
import { propertyOf } from "../../runtime/values/schema-tree.js";
import { type Operation, type Passage, pathAfter } from "../../runtime/values/shim-plan.js";
import { unlessGivenUp } from "../compare/give-up.js";
import { holds } from "../compare/holds.js";
import { isAlwaysThere, type Stage, shapeAt, stagesOf } from "../compare/shapes.js";
import { withTerms } from "../compare/terms.js";
import { Translator } from "../compare/translate.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { explainMissingPath } from "../ir/missing-path.js";

export function stepOrigin({ file, changes }: Contract, { change }: Operation): Origin {
  return placeIn(file, "changes", change, (changes[change] as Change).step);
}

/** The field that an operation acts on; for a move, the one that it takes. */
export function fieldOf(operation: Operation): PathStep[] {
  if (operation.do === "move") return [...operation.path, ...keySteps(operation.from)];
  return "key" in operation ? [...operation.path, { key: operation.key }] : operation.path;
}

/** Steps that name no field, do nothing, or lose a value that the new version would take. */
export function checkSteps(
  older: Contract,
  newer: Contract,
  passage: Passage,
  operations: Operation[],
): Finding[] {
  const versions = [older.version, newer.version];
  const [from, to] = passage.side === "input" ? versions : versions.reverse();
  return stagesOf(passage, operations).flatMap((stage, index) => {
    const { operation, before, after } = stage;
    if (operation.implied) return [];
    const at = stepOrigin(newer, operation);
    const field = fieldOf(operation);
    const missing = (document: SchemaDocument, path: PathStep[]): Finding | undefined => {
      const remedy = explainMissingPath(document, path);
      const version = document === before ? from : to;
      const message = `This step names \`${formatPath(path)}\`, which the ${passage.side} of version ${version} does not have${
        operations.length > 1 ? " at this point among the steps" : ""
      }.`;
      return remedy === undefined ? undefined : error("unknown-field", at, message, remedy);
    };
    const later = operations.slice(index + 1);

    switch (operation.do) {
      case "move":
        return missing(before, field) ?? missing(after, [...operation.path, ...keySteps(operation.to)]) ?? [];
      case "fill":
        return missing(after, field) ?? checkFill(stage, operation.key, at) ?? [];
      case "remove": {
        // In an open object, an old call may have used a name that is only now declared.
        const isStray = schemasAt(before, field).length > 0 && !explainMissingPath(after, field);
        const lost = passage.side === "input" ? checkRemoval(stage, operation.key, later, at) : undefined;
        return (isStray ? undefined : missing(before, field)) ?? lost ?? [];
      }
      case "map":
        return missing(before, field) ?? checkMap(stage, operation.values, at) ?? [];
      case "convert":
        return missing(before, field) ?? missing(after, field) ?? [];
      case "narrow":
        return (missing(after, field) && missing(before, field)) ?? [];
      default:
        return missing(after, field) ?? [];
    }
  });
}

function checkFill({ operation, before }: Stage, key: string, at: Origin): Finding | undefined {
  const owners = objectsAt(before, operation.path);
  if (owners.length === 0 || !owners.every((owner) => isAlwaysThere(before, owner, [key]))) return undefined;
  const field = formatPath(fieldOf(operation));
  const message = `Every old call has a value for \`${field}\` by this point, and \`set\` would overwrite it.`;
  return error(
    "step-overwrites",
    at,
    message,
    `Remove this step. To replace the value, put \`drop: ${field}\` before it.`,
  );
}

function checkRemoval(
  { operation, before, after }: Stage,
  key: string,
  later: Operation[],
  at: Origin,
): Finding | undefined {
  const field = fieldOf(operation);
  const declares = (document: SchemaDocument): boolean =>
    objectsAt(document, operation.path).some((owner) => propertyOf(owner, key));
  const isReplaced = later.some((one, index) => {
    const path = pathAfter(field, later.slice(0, index));
    if (one.do === "convert") return one.path.length < path.length && startsWithPath(path, one.path);
    if (one.do === "move") return startsWithPath([...one.path, ...keySteps(one.to)], path);
    return one.do === "fill" && startsWithPath(fieldOf(one), path);
  });
  if (isReplaced || !declares(before) || !declares(after)) return undefined;
  const message = `The new version still has \`${formatPath(field)}\`, but this step would take it from every old call.`;
  return error(
    "step-loses-value",
    at,
    message,
    "Remove this step, use `convert` or `narrow`, or `set` the field after it.",
  );
}

function checkMap(
  { operation, before }: Stage,
  pairs: (Operation & { do: "map" })["values"],
  at: Origin,
): Finding | undefined {
  const schema = shapeAt(before, operation.path);
  const stray = withTerms(() => {
    const term = new Translator(before).term(schema);
    return pairs.find(({ from }) => !unlessGivenUp(() => holds(term, from), true));
  });
  if (!stray) return undefined;
  const field = formatPath(operation.path);
  const message = `This step maps ${JSON.stringify(stray.from)}, which \`${field}\` cannot be: it is ${describeSchema(schema)}.`;
  return error(
    "invalid-change",
    at,
    message,
    "Write each old member as a key, and its new spelling as the value.",
  );
}
