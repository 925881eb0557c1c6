import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { listOf } from "../../runtime/values/describe.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import { resolve } from "../../runtime/values/schema-tree.js";
import { type Field, fieldsOf } from "../compare/fields.js";
import { isSameSchema } from "../compare/same.js";
import type { Contract } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { fieldTracker, type Interval } from "./interval.js";
import { changed, isSame, quoted, settingChange, type TopicalDifference, wordingChange } from "./topics.js";

/** All that stands at one path, in every branch. */
interface Slot {
  path: PathStep[];
  fields: Field[];
  nodes: Schema[];
}

const SETTINGS =
  `default minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern
  format minItems maxItems uniqueItems minProperties maxProperties deprecated`.split(/\s+/);
const MOST_MEMBERS = 12;

/** What differs between the fields of two inputs, or of two outputs. */
export function fieldDifferences(
  before: Contract,
  after: Contract,
  side: "input" | "output",
  interval: Interval,
): TopicalDifference[] {
  const [was, is] = [before[side], after[side]];
  if (isSameSchema(was, is)) return [];
  if (!was || !is) return [changed(side, `The ${side} schema ${is ? "is new" : "has been removed"}.`)];
  const track = fieldTracker(before, after, side, interval);
  const [old, now] = [slotsOf(was, track), slotsOf(is, (path) => path)];
  const hasParent = ({ path }: Slot, slots: Map<string, Slot>): boolean =>
    slots.has(formatPath(path.slice(0, -1)));
  const subjectOf = (name: string): string =>
    name === formatPath([]) ? `the ${side}` : `\`${name}\` of the ${side}`;
  const found: TopicalDifference[] = [];

  for (const [name, slot] of old) {
    const kept = now.get(name);
    if (kept) found.push(...slotDifferences(slot, kept, `${side} ${name}`, subjectOf(name), interval));
    else if (hasParent(slot, now)) found.push(changed("", `${subjectOf(name)} has been removed.`));
  }
  for (const [name, slot] of now) {
    if (old.has(name) || !hasParent(slot, old)) continue;
    const traits = [typeOf(slot), isRequired(slot) ? "required" : "optional"];
    if (isSensitive(slot)) traits.push("`x-sensitive`");
    found.push(changed("", `${subjectOf(name)} is new: ${traits.join(", ")}.`));
  }
  return found.map((one) => ({ ...one, text: one.text.replace(/^the/, "The") }));
}

function slotsOf(withOrigins: SchemaDocument, track: (path: PathStep[]) => PathStep[]): Map<string, Slot> {
  const document = withoutAnnotation(withOrigins, "origin");
  const nodesOf = (node: Schema): Schema[] => {
    if (node.kind === "union") return [node, ...node.branches.flatMap(nodesOf)];
    return node.kind === "ref" ? [node, resolve(document, node)] : [node];
  };
  const slots = new Map<string, Slot>();
  for (const field of fieldsOf(document)) {
    const path = track(field.path);
    const slot = slots.get(formatPath(path)) ?? { path, fields: [], nodes: [] };
    slots.set(formatPath(path), slot);
    slot.fields.push(field);
    slot.nodes.push(...nodesOf(field.schema));
  }
  return slots;
}

const isRequired = ({ fields }: Slot): boolean => fields.every(({ required }) => required);
const isSensitive = ({ nodes }: Slot): boolean => nodes.some(({ sensitive }) => sensitive);

function typeOf({ nodes }: Slot): string {
  const kinds = nodes
    .filter(({ kind }) => kind !== "union" && kind !== "ref")
    .map((node) => (node.kind === "number" && node.integer ? "integer" : node.kind));
  return listOf([...new Set(kinds)].sort(), "or");
}

/** A keyword's value, or a list of them where branches differ. */
function keywordOf({ nodes }: Slot, keyword: string): unknown {
  const values = nodes.map((node) => Reflect.get(node, keyword)).filter((value) => value !== undefined);
  const distinct = [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
  return distinct.length > 1 ? distinct : distinct[0];
}

function slotDifferences(
  old: Slot,
  now: Slot,
  topic: string,
  subject: string,
  { currentName }: Interval,
): TopicalDifference[] {
  const both = <T>(read: (slot: Slot) => T): [T, T] => [read(old), read(now)];
  const keyword = (name: string): [unknown, unknown] => both((slot) => keywordOf(slot, name));
  const found: TopicalDifference[] = [];
  const say = (about: string, [was, is]: [unknown, unknown], text: string): void => {
    if (!isSame(was, is)) found.push(changed(`${topic} ${about}`, `${subject} ${text}.`));
  };
  const sourcesOf = ({ fields }: Slot): string | undefined => {
    const sources = fields.flatMap(({ from }) => from);
    const named = sources.map(({ tool, path }) => `${currentName?.(tool) ?? tool}.${path}`);
    return [...new Set(named)].sort().join(", ") || undefined;
  };
  // Validators are numbered through the whole schema, so their numbers say nothing of this field.
  const rulesOf = (slot: Slot): string | undefined =>
    JSON.stringify(keywordOf(slot, "rules"))?.replace(/,?"(re)?check":\d+/g, "");
  const hasChoices = ({ fields }: Slot): boolean => fields.some((field) => field.hasChoices);

  say("type", both(typeOf), `was of type ${typeOf(old)} and is now ${typeOf(now)}`);
  say("required", both(isRequired), `is now ${isRequired(now) ? "required" : "optional"}`);
  say("x-sensitive", both(isSensitive), `is ${isSensitive(now) ? "now" : "no longer"} \`x-sensitive\``);
  say("x-choices", both(hasChoices), `${hasChoices(now) ? "now has" : "has lost its"} \`x-choices\``);
  say("rules", both(rulesOf), "has other conditions, such as `if`, `not` or `contains`");
  return [
    ...found,
    ...memberDifferences(...both(membersOf), subject),
    ...settingChange(`${topic} x-from`, `The \`x-from\` of ${subject}`, ...both(sourcesOf)),
    ...settingChange("", `The \`x-mcp-header\` of ${subject}`, ...keyword("header")),
    ...SETTINGS.flatMap((name) => settingChange("", `The \`${name}\` of ${subject}`, ...keyword(name))),
    ...["title", "description"].flatMap((name) =>
      wordingChange(`The ${name} of ${subject}`, ...keyword(name)),
    ),
    ...wordingChange(`The list of examples of ${subject}`, ...keyword("examples")),
  ];
}

function membersOf({ nodes }: Slot): Set<unknown> {
  return new Set(nodes.flatMap((node): unknown[] => ("enum" in node && node.enum) || []));
}

function memberDifferences(was: Set<unknown>, is: Set<unknown>, subject: string): TopicalDifference[] {
  const list = (members: unknown[]): string => {
    const more = members.length > MOST_MEMBERS ? [`${members.length - MOST_MEMBERS} more`] : [];
    return listOf([...members.slice(0, MOST_MEMBERS).map(quoted), ...more], "and");
  };
  const [lost, gained] = [[...was].filter((one) => !is.has(one)), [...is].filter((one) => !was.has(one))];
  if (lost.length + gained.length === 0) return [];
  if (was.size === 0) return [changed("", `${subject} is now limited to ${list(gained)}.`)];
  if (is.size === 0) return [changed("", `${subject} is no longer limited to ${list(lost)}.`)];
  const parts = [gained.length > 0 && `gains ${list(gained)}`, lost.length > 0 && `loses ${list(lost)}`];
  return [changed("", `The \`enum\` of ${subject} ${parts.filter(Boolean).join(", and ")}.`)];
}
