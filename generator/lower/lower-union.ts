import type { JsonType } from "../../runtime/core/json.js";
import type { Plan, UnionCase, WireShape } from "../../runtime/core/plan.js";
import type { Schema, UnionSchema } from "../../runtime/core/schema.js";
import { alternatives, resolve } from "../../runtime/values/schema-tree.js";
import { areDisjoint } from "../schema/disjoint.js";
import { anyOf, type Lowered, type Lowering, type Site, show, wrap } from "./lowered.js";
import { takeName } from "./names.js";

export function lowerUnion(lowering: Lowering, union: UnionSchema, outer: Site): Lowered {
  const { document, subset } = lowering;
  const forms = alternatives(document, union);
  const nests = forms.some(({ kind }) => kind === "object" || kind === "array");
  if (forms.some(({ kind }) => kind === "any") || (nests && outer.room < 1)) return lowering.asText(union);

  const site = { ...outer, exact: outer.exact || (nests && !areDisjoint(document, union.branches)) };
  const members = union.branches.map((branch) => lowering.lower(branch, site));
  tagUntilApart(lowering, union.branches, members, site);

  // Beside null alone, a branch's notes are about the whole field.
  const [only, another] = members.filter(({ schema }) => schema.type !== "null");
  const notes = another ? [] : (only?.notes ?? []);
  const shown = members.map((member) => (!another && member === only ? member.schema : show(member)));
  return {
    schema: anyOf(shown, subset),
    notes: union.exclusive ? [...notes, "The value must fit exactly one of these forms."] : notes,
    plan: planFor(union.branches, members),
    shapes: members.flatMap(({ shapes }) => shapes),
    depth: members.reduce((deepest, { depth }) => Math.max(deepest, depth), 0),
  };
}

/** Wraps branches in an object with a key of their own until no wire value could be read in two ways. */
function tagUntilApart(lowering: Lowering, branches: Schema[], members: Lowered[], site: Site): void {
  const taken = new Set(
    members.flatMap(({ shapes }) => shapes.flatMap((shape) => shape.allowed ?? shape.required ?? [])),
  );
  const tagged = new Set<number>();
  for (;;) {
    const plans = members.map(({ plan }) => JSON.stringify(plan));
    if (plans.every((plan) => plan === plans[0])) return;
    const clashing = [...members.keys()].filter(
      (index) =>
        !tagged.has(index) &&
        members.some((other, at) => plans[at] !== plans[index] && overlap(members[index] as Lowered, other)),
    );
    if (clashing.length === 0) return;
    // A branch that travels unchanged is tagged only if it is an open object that would take another's tag.
    const changed = clashing.filter((index) => plans[index] !== undefined);
    for (const index of changed.length > 0 ? changed : clashing) {
      const [branch, bare] = [branches[index] as Schema, members[index] as Lowered];
      const key = takeName(
        `as_${bare.plan?.as === "json" ? "json" : resolve(lowering.document, branch).kind}`,
        taken,
      );
      members[index] = wrap(lowering, key, branch, site, bare);
      tagged.add(index);
    }
  }
}

function overlap(a: Lowered, b: Lowered): boolean {
  return a.shapes.some((one) =>
    b.shapes.some((other) => one.type === other.type && !apart(one, other) && !apart(other, one)),
  );
}

function apart(one: WireShape, { allowed, tags = [] }: WireShape): boolean {
  if (allowed && one.required?.some((key) => !allowed.includes(key))) return true;
  return tags.some(({ key, values }) =>
    one.tags?.some((own) => own.key === key && !own.values.some((value) => values.includes(value))),
  );
}

function planFor(branches: Schema[], members: Lowered[]): Plan | undefined {
  if (members.every(({ plan }) => !plan)) return undefined;
  const [only, another] = members.filter(({ schema }) => schema.type !== "null");
  // These plans pass null through.
  if (!another && ["object", "list", "pairs", "tuple", "ref"].includes(only?.plan?.as ?? ""))
    return only?.plan;

  const objects = members.flatMap(({ shapes }) => shapes.filter(({ type }) => type === "object")).length;
  const cases = members.flatMap(({ plan, shapes }, index) => {
    const branch = branches[index] as Schema;
    const when = branch.check ?? (branch.kind as JsonType);
    return shapes.map(
      (shape): UnionCase => ({
        when,
        wire: objects > 1 ? shape : { type: shape.type },
        ...(plan && { plan }),
      }),
    );
  });
  return { as: "union", cases };
}
