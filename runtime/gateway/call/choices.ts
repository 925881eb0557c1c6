import { issueAt } from "../../arguments/explain.js";
import { type Fault, failureOf } from "../../arguments/failure.js";
import { sensitivityIn } from "../../arguments/sensitivity.js";
import { getOwn } from "../../core/json.js";
import { describeEnum } from "../../values/describe.js";
import { nearest } from "../../values/nearest.js";
import { walkValue } from "../../values/walk.js";
import { badArguments, type Failure } from "../api/failures.js";
import type { ValidCall } from "../state/call.js";
import { choiceName } from "../tools/catalogue.js";

/** More than fit in what the model is told. */
const MAX_NAMED = 100;

/** Refuses the values of `x-choices` fields that are not among the task's, as an enum would. */
export function checkChoices({ session, tool, args }: ValidCall): Failure | undefined {
  const { choices } = session.offers;
  if (!choices) return undefined;
  const faults: Fault[] = [];
  const sets = new Map<string, Set<string>>();
  walkValue(tool.newest.input, args.input, ({ choices: field }, value, at) => {
    const values = field && getOwn(choices, choiceName(tool.name, field));
    if (!values || typeof value !== "string") return;
    const allowed = sets.get(field) ?? new Set(values);
    sets.set(field, allowed);
    if (allowed.has(value)) return;
    const place = [...at];
    faults.push({
      kind: `${field} x-choices`,
      issue() {
        const named = describeEnum(values.slice(0, MAX_NAMED)) + (values.length > MAX_NAMED ? ", …" : "");
        const expected = values.length > 0 ? named : "no value: none is available";
        const { issue } = issueAt(args.form, args.read, place, "is not an allowed value", expected);
        const suggestion =
          sensitivityIn(tool.newest.contract.input, place) === "none" && nearest(value, values);
        return suggestion ? { ...issue, suggestion } : issue;
      },
    });
  });
  return faults.length > 0 ? badArguments(failureOf(faults)) : undefined;
}
