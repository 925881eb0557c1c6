import { childOf, isObject } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { asText } from "../as-text.js";
import type { Located } from "../tool-list.js";
import { type Description, member, members, textAt, Unimportable } from "./description.js";
import { type Parameter, plainPath } from "./path-template.js";

const METHOD = /^(get|head|post|put|patch|delete|options|trace|query)$/i;

export interface Operation extends Located {
  /** In upper case. */
  method: string;
  /** With OpenAPI's placeholders, and any `#` suffix. */
  path: string;
  /** What all operations on the path share. */
  item: Located;
  /** Its own and the path's. */
  parameters: Parameter[];
  /** Why it cannot be read. */
  fault?: Finding;
}

export function listOperations(
  description: Description,
  root: Located,
): { operations: Operation[]; findings: Finding[] } {
  const operations: Operation[] = [];
  const findings: Finding[] = [];
  for (const [path, written] of [...members(member(root, "paths")), ...members(member(root, "x-ms-paths"))]) {
    if (path.startsWith("x-")) continue;
    const item = attempt(() => description.follow(written));
    if ("code" in item) {
      const message = `The operations on ${path} were not imported. ${item.message}`;
      findings.push({ ...item, code: "not-imported", message });
      continue;
    }
    for (const [key, entry] of members(item).filter(([key]) => METHOD.test(key))) {
      const operation: Operation = { ...entry, method: key.toUpperCase(), path, item, parameters: [] };
      const read = attempt(() => {
        Object.assign(operation, description.follow(entry));
        operation.parameters = parametersOf(description, [item, operation]);
        return Object.assign(operation, plainPath(operation));
      });
      operations.push("code" in read ? { ...operation, fault: read } : operation);
    }
  }
  return { operations, findings };
}

/** The result, or the reason why the operation has none. */
export function attempt<Result>(read: () => Result): Result | Finding {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof Unimportable) return thrown.finding;
    throw thrown;
  }
}

/** The method and the path that are sent. A `#` suffix only tells two operations on one path apart. */
export function requestOf({ method, path }: Operation): string {
  return `${method} ${path.replace(/#.*/s, "").replace(/^\/?/, "/").trim()}`;
}

export function reads({ method }: Operation): boolean {
  return ["GET", "HEAD", "OPTIONS", "TRACE", "QUERY"].includes(method);
}

function parametersOf(description: Description, holders: readonly Located[]): Parameter[] {
  const parameters = new Map<string, Parameter>();
  for (const [, written] of holders.flatMap((holder) => members(member(holder, "parameters")))) {
    const { value, at } = description.follow(written);
    if (!isObject(value)) continue;
    const [name, place] = [textAt({ value, at }, "name"), textAt({ value, at }, "in")];
    const required = place === "path" || asText(childOf(value, "required")) === "true";
    // OpenAPI 3.1 lets a reference describe its own use.
    const note = textAt(written, "description");
    const described = note && written.value !== value ? { ...value, description: note } : value;
    const key = `${place} ${place === "header" ? name.toLowerCase() : name}`;
    parameters.set(key, { value: described, at, name, in: place, required });
  }
  return [...parameters.values()];
}
