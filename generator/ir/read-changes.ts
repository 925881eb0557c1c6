import type { Change } from "../../runtime/core/contract.js";
import { isObject, type Place } from "../../runtime/core/json.js";
import { parsePath, sharedLength } from "../../runtime/values/path.js";
import { readPlain } from "../load/build-value.js";
import type { WrittenChange, WrittenContract } from "../load/contract-format.js";
import { present, type Reading } from "./reading.js";

const STEPS = ["rename", "set", "drop", "map", "convert", "narrow"] as const;

/** Reads the steps as written. Whether they lead from one version to the next is a matter for both. */
export function readChanges({ changes, version }: WrittenContract, reading: Reading): Change[] {
  if (version === 1 && changes?.length) {
    const message = "Version 1 has no previous version for `changes` to start from.";
    reading.error("invalid-change", ["changes"], message, "Remove `changes`, or correct `version`.");
  }
  const converted = new Set<string>();
  return present(changes).flatMap(([index, written]) => {
    const place = ["changes", index];
    const raw = reading.source.valueAt(reading.at(place).pointer);
    const keys = Object.keys(isObject(raw) ? raw : {}).filter((key) => key !== "in");
    const steps = STEPS.filter((step) => keys.includes(step));
    if (keys.length === 0 || steps.length > 1) {
      const message = `Each item of \`changes\` is one step, and this has ${steps.join(" and ") || "none"}.`;
      reading.error(
        "invalid-change",
        place,
        message,
        `Start each step with \`- \` and one of ${STEPS.join(", ")}.`,
      );
    }
    return steps.flatMap((step) => {
      const change = readStep(written, step, [...place, step], reading);
      const fault = change && faultOf(change, converted);
      if (fault) reading.error("invalid-change", [...place, step], ...fault);
      return change ?? [];
    });
  });
}

/** What is wrong with a step whatever the schemas say. */
function faultOf(change: Change, converted: Set<string>): [message: string, remedy: string] | undefined {
  const endsInKey = (path: string): boolean => typeof (parsePath(path) ?? [{}]).at(-1) === "object";
  const toConvert = "Name a field, or `convert` the value that holds it.";
  if (change.step === "rename") {
    const [from, to] = [parsePath(change.from), parsePath(change.to)];
    if (!from || !to) return undefined;
    if (![change.from, change.to].every(endsInKey)) return ["`rename` takes a field to a field.", toConvert];
    const shared = sharedLength(from, to);
    const own = [...from.slice(shared), ...to.slice(shared)];
    if (own.length === 0) return ["This step renames a field to itself.", "Remove it."];
    if (own.every((step) => typeof step === "object")) return undefined;
    return [
      "A `rename` cannot take a value into or out of a list or map.",
      "Rename the list or map in one step and its items' field in another, or `convert` the value that holds both.",
    ];
  }
  if ((change.step === "set" || change.step === "drop") && !endsInKey(change.field))
    return [`\`${change.step}\` takes a field, and \`${change.field}\` is not one.`, toConvert];
  if (change.step === "convert" && converted.size === converted.add(`${change.in} ${change.field}`).size)
    return [`\`${change.field}\` is converted twice.`, "Do both in one function, and remove this step."];
  return undefined;
}

function readStep(
  written: WrittenChange,
  step: (typeof STEPS)[number],
  place: Place,
  reading: Reading,
): Change | undefined {
  const { rename, set, map, in: side = "input" } = written;
  const path = (text: string, ...rest: Place): string => {
    reading.path(text, [...place, ...rest]);
    return text;
  };
  switch (step) {
    case "rename":
      return rename && { in: side, step, from: path(rename.from, "from"), to: path(rename.to, "to") };
    case "set":
      return set && { in: side, step, field: path(set.field, "field"), value: set.value };
    case "map": {
      if (!map) return undefined;
      const values = Object.entries(map.values).map(([key, to]) => {
        // These keys are enum members, so an unquoted `1` or `true` means what it means in the enum.
        const written = reading.source.writtenAt(reading.at([...place, "values", key]).pointer, "key");
        return { from: written?.plain && String(readPlain(key)) === key ? readPlain(key) : key, to };
      });
      return { in: side, step, field: path(map.field, "field"), values };
    }
    default: {
      const field = written[step];
      return field === undefined ? undefined : { in: side, step, field: path(field) };
    }
  }
}
