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
  // A newer version may have renamed the field, and so have other values than the model was shown.
  const wasShown = new Set<string>();
  if (args.called !== tool.newest) {
    walkValue(args.called.input, args.read.input, ({ choices: field }, value) => {
      const values = field && getOwn(choices, choiceName(tool.name, field));
      if (values && typeof value === "string" && values.includes(value)) wasShown.add(value);
    });
  }
  const faults: Fault[] = [];
  const sets = new Map<string, Set<string>>();
  walkValue(tool.newest.input, args.input, ({ choices: field, default: usual }, value, at) => {
    if (typeof value === "string" && value === usual) return false;
    const values = field && getOwn(choices, choiceName(tool.name, field));
    if (!values || typeof value !== "string" || wasShown.has(value)) return true;
    const allowed = sets.get(field) ?? new Set(values);
    sets.set(field, allowed);
    if (allowed.has(value)) return true;
    const place = [...at];
    faults.push({
      kind: `${field} x-choices`,
      issue() {
        const isSensitive = sensitivityIn(tool.newest.contract.input, place) !== "none";
        const named = describeEnum(values.slice(0, MAX_NAMED)) + (values.length > MAX_NAMED ? ", …" : "");
        const expected =
          values.length === 0 ? "no value: none is available" : isSensitive ? undefined : named;
        const { issue } = issueAt(args.form, args.read, place, "not an allowed value", expected);
        const suggestion = !isSensitive && nearest(value, values);
        return suggestion ? { ...issue, suggestion } : issue;
      },
    });
    return true;
  });
  return faults.length > 0 ? badArguments(failureOf(faults)) : undefined;
}
