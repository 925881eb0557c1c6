import type { Source } from "../../runtime/core/schema.js";
import { listOf } from "../../runtime/values/describe.js";
import { formatPath, type PathStep, parsePath, startsWithPath } from "../../runtime/values/path.js";
import { ANY_JSON } from "../../runtime/values/shim-plan.js";
import { counterpartsIn, type Field, fieldsOf } from "../compare/fields.js";
import { placeIn } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { fieldTracker, type Interval } from "./interval.js";
import type { Weakening } from "./topics.js";

/** The fields whose `x-sensitive`, `x-choices` or `x-from` guards less. */
export function weakenedFields(
  before: Contract,
  after: Contract,
  side: "input" | "output",
  interval: Interval,
): Weakening[] {
  const document = before[side];
  const guarded = (document ? fieldsOf(document) : []).filter(
    ({ sensitiveBy, from, hasChoices }) => sensitiveBy !== undefined || hasChoices || from.length > 0,
  );
  if (guarded.length === 0) return [];
  const track = fieldTracker(before, after, side, interval);
  const counterparts = counterpartsIn(after[side] ?? ANY_JSON);
  const unmarked = fieldsOf(after[side] ?? ANY_JSON).filter(
    (one) => one.isLeaf && one.sensitiveBy === undefined,
  );
  const named = ({ tool, path }: Source): string => `${interval.currentName?.(tool) ?? tool}.${path}`;
  /** By the path of each `x-sensitive`, the values that it covered and that nothing covers now. */
  const exposed = new Map<string, { at: Weakening["at"]; names: Set<string> }>();
  const expose = (mark: string, at: Weakening["at"], name: string): void => {
    exposed.set(mark, exposed.get(mark) ?? { at, names: new Set() });
    exposed.get(mark)?.names.add(name);
  };
  const found = new Map<string, Weakening>();

  for (const old of guarded) {
    const path = track(old.path);
    const name = nameOf(path);
    const sources = old.from.map(named);
    for (const field of holdersOf(path, (at) => counterparts(old, at))) {
      const at = field.schema.origin ?? placeIn(after.file, side);
      const note = (keyword: string, change: string, effect: string): void => {
        found.set(change + effect, { topic: `${side} ${formatPath(path)} ${keyword}`, at, change, effect });
      };
      const mark = old.sensitiveBy;
      if (mark !== undefined && field.sensitiveBy === undefined) {
        if (field.isLeaf) expose(mark, at, name);
        // The secret may have other parts now, or parts for the first time.
        else if (mark === old.name)
          for (const part of unmarked.filter((one) => isPartOf(one, field)))
            expose(mark, at, nameOf(part.path));
      }
      if (old.hasChoices && !field.hasChoices)
        note("x-choices", `${name} has lost its \`x-choices\``, "it now takes any value");
      if (side === "output" || sources.length === 0) continue;
      const added = field.from.map(named).filter((source) => !sources.includes(source));
      if (field.from.length === 0)
        note("x-from", `${name} has lost its \`x-from\``, "the model may now make its value up");
      else if (added.length > 0) {
        const effect = `its value may now come from ${listOf(added, "or")}`;
        note("x-from", `The \`x-from\` of ${name} has a new source`, effect);
      }
    }
  }
  const exposures = [...exposed].map(([mark, { at, names }]) => ({
    topic: `${side} ${formatPath(track(parsePath(mark) ?? []))} x-sensitive`,
    at,
    change: `${listOf([...names], "and")} of the ${side} ${names.size > 1 ? "are" : "is"} no longer \`x-sensitive\``,
    effect: `${names.size > 1 ? "their values are" : "its value is"} no longer treated as a secret`,
  }));
  return [...exposures, ...found.values()];
}

function nameOf(path: PathStep[]): string {
  return path.length > 0 ? `\`${formatPath(path)}\`` : "The whole";
}

function isPartOf(part: Field, whole: Field): boolean {
  const isInBranch = [...whole.tags].every(([tag, values]) => part.tags.get(tag) === values);
  return isInBranch && startsWithPath(part.path, whole.path);
}

/** A value whose field is no longer declared can still pass, in an open object or in a part of any shape. */
function holdersOf(path: PathStep[], fieldsAt: (path: PathStep[]) => Field[]): Field[] {
  const own = fieldsAt(path);
  if (own.length > 0 || path.length === 0) return own;
  return holdersOf(path.slice(0, -1), fieldsAt).flatMap((parent) => {
    if (parent.schema.kind === "any") return parent;
    const step = path.at(-1) as PathStep;
    const declared = fieldsAt([...parent.path, step]);
    return declared.length > 0 || step === "items" ? declared : fieldsAt([...parent.path, "values"]);
  });
}
