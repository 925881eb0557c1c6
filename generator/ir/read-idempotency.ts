import type { Idempotency, IdempotencyClass } from "../../runtime/core/contract.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { warning } from "../diagnostics/finding.js";
import type { WrittenContract, WrittenIdempotency } from "../load/contract-format.js";
import { explainMissingPath } from "./missing-path.js";
import { present, type Reading } from "./reading.js";

/** The settings that would have no effect for each class. */
const UNSUITED: Record<IdempotencyClass, (keyof WrittenIdempotency)[]> = {
  read_only: ["key", "scope", "statusTool", "resend"],
  idempotent_write: ["key", "scope", "resend"],
  repeatable_write: ["key", "scope", "resend"],
  non_idempotent_write: [],
};

export function readIdempotency(
  { idempotency }: WrittenContract,
  input: SchemaDocument | undefined,
  reading: Reading,
): Idempotency | undefined {
  if (idempotency === undefined) return undefined;
  const written = typeof idempotency === "string" ? { class: idempotency } : idempotency;
  const { key, scope, statusTool, resend, assumed } = withoutUnsuited(written, reading);
  if (scope === "principal" && !reading.has(["idempotency", "key"])) {
    const remedy = "Give the fields that identify the action as `key`, or narrow the scope.";
    reading.error(
      "invalid-idempotency",
      ["idempotency", "scope"],
      "`scope: principal` needs a `key`.",
      remedy,
    );
  }
  for (const [index, field] of present(key)) {
    const place = ["idempotency", "key", index];
    const steps = reading.path(field, place);
    const remedy = steps && input && explainMissingPath(input, steps);
    if (remedy)
      reading.error(
        "unknown-field",
        place,
        `The key names \`${field}\`, which the input does not have.`,
        remedy,
      );
  }
  return {
    class: written.class,
    scope: scope ?? (key ? "conversation" : "task"),
    ...(key && { key: key as string[] }),
    ...(statusTool && {
      statusTool: reading.mention("statusTool", statusTool, ["idempotency", "statusTool"]),
    }),
    ...(resend && { resend }),
    ...(assumed && { assumed }),
  };
}

/** Reports each setting that does not suit the class, and leaves it out. */
function withoutUnsuited(written: WrittenIdempotency, reading: Reading): WrittenIdempotency {
  const suited = { ...written };
  for (const name of UNSUITED[written.class].filter((name) => written[name])) {
    delete suited[name];
    const place = ["idempotency", name];
    // Only a warning, so that contracts written when it had an effect still compile.
    if (name === "scope" && written.class === "idempotent_write") {
      const message = "`scope` has no effect on an idempotent write: a repeat always runs, under a new key.";
      const remedy =
        "Remove `scope`. If a repeat is safe only through `ctx.idempotencyKey`, make the tool a non_idempotent_write with `resend: true`.";
      reading.findings.push(warning("ineffective-scope", reading.at(place), message, remedy));
      continue;
    }
    const classes = name === "statusTool" ? "writes" : "non-idempotent writes";
    const message = `\`${name}\` is for ${classes}, and has no effect on a tool that is ${written.class}.`;
    reading.error("invalid-idempotency", place, message, `Remove \`${name}\`, or correct the class.`);
  }
  return suited;
}
