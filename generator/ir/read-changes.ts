import type { Change } from "../../runtime/core/contract.js";
import { isObject, type Place } from "../../runtime/core/json.js";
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
    return steps.flatMap((step) => readStep(written, step, [...place, step], reading) ?? []);
  });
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
