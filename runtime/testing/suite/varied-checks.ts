import type { Json } from "../../core/json.js";
import type { Schema } from "../../core/schema.js";
import { canonicalJson } from "../../values/canonical.js";
import { enumOf, someSchema, undeclaredSchemas } from "../../values/schema-tree.js";
import type { Fault } from "./answer.js";
import type { Sandboxed } from "./sandboxed.js";
import { shrink } from "./shrink.js";
import type { Case } from "./slots.js";
import { changeInWords } from "./snapshot.js";
import { inTime, type Judge, type Start } from "./starts.js";
import { show, shuffled, type Trial, Untried } from "./subject.js";
import type { Kind } from "./varied-parts.js";
import type { World } from "./world.js";

const [MAX_INPUTS, PAIRS, MIXTURES] = [400, 100, 60];
const NEEDS_ANSWER =
  "A valid input needs a valid output or a declared error. If this one can never come, narrow the contract, or " +
  'add `fixed: ["its field"]` to the sandbox.';

const isOpen = (schema: Schema): boolean => schema.kind === "object" && undeclaredSchemas(schema).length > 0;
const isFree = (schema: Schema): boolean =>
  (schema.kind === "string" || schema.kind === "number") && !schema.enum && !schema.from && !schema.choices;
const isTime = (schema: Schema): boolean =>
  schema.kind === "string" && /^(iso-)?(date|time|date-time)$|^duration$/.test(schema.format ?? "");

/** A test's title, the kinds of change that it sends, and the nodes of a schema that give cause for it. */
const GROUPS: [title: string, kinds: Kind[], applies: (schema: Schema) => boolean][] = [
  [
    "answers each enum member, boolean, null and branch of a union",
    ["member"],
    (schema) => ["boolean", "union", "any"].includes(schema.kind) || (enumOf(schema)?.length ?? 0) > 1,
  ],
  [
    "answers with each optional field left out or added",
    ["optional"],
    (schema) => schema.kind === "object" && schema.properties.some(({ required }) => !required),
  ],
  [
    "answers empty, single, repeated and full lists",
    ["list"],
    (schema) => schema.kind === "array" || isOpen(schema),
  ],
  [
    "answers bounds, zero, edge dates and values from its other calls and records",
    ["bound", "time", "borrowed"],
    isFree,
  ],
  [
    "answers Unicode, metacharacters and made-up texts",
    ["text"],
    (schema) => isOpen(schema) || (schema.kind === "string" && isFree(schema) && !isTime(schema)),
  ],
];

/** Takes back what a call added to every object, which would break the tests that follow. */
function cleanPrototype(before: readonly PropertyKey[]): PropertyKey[] {
  const added = Reflect.ownKeys(Object.prototype).filter((key) => !before.includes(key));
  for (const key of added) Reflect.deleteProperty(Object.prototype, key);
  return added;
}

async function faultIn({ subject }: Sandboxed, world: World, { note }: Trial): Promise<Fault | undefined> {
  const inherited = Reflect.ownKeys(Object.prototype);
  const answer = await world.watch();
  if (answer.fault?.kind === "slow") return void note(`${show(world.input)}, which was too slow to wait for`);
  const [polluted] = cleanPrototype(inherited);
  if (polluted) return { kind: "change", text: `added ${String(polluted)} to Object.prototype` };
  if (answer.fault || !answer.changed) return answer.fault;
  if (subject.writes && !answer.code) return undefined;
  const why = answer.code ? `failed with ${answer.code}` : "is read-only";
  return {
    kind: "change",
    text: `changed the world although it ${why}${changeInWords(answer.before, answer.after)}`,
  };
}

async function ensureAnswers(
  tool: Sandboxed,
  start: Start,
  { what, input }: Case,
  trial: Trial,
): Promise<void> {
  const faultOf = (varied: Json): Promise<Fault | undefined> =>
    start.inWorld((world) => faultIn(tool, world, trial), varied);
  const first = await faultOf(input);
  if (!first) return;
  let fault = first;
  const shows = async (smaller: Json): Promise<boolean> => {
    const found = await faultOf(smaller);
    if (found?.kind === first.kind) fault = found;
    return found?.kind === first.kind;
  };
  const allows = (smaller: Json): boolean => start.variations.allows(smaller);
  const smallest = await shrink(input, start.input, allows, shows);
  const lines = [
    `The executor of ${tool.subject.name} ${fault.text}.`,
    `Smallest input: ${show(smallest)}`,
    `Found with: ${what}, starting from ${show(start.input)}`,
    ...(fault.kind === "change" || fault.kind === "secret" ? [] : [NEEDS_ANSWER]),
  ];
  throw new Error(lines.join("\n"), { cause: fault.cause });
}

function sending(tool: Sandboxed, casesOf: (start: Start, count: number, trial: Trial) => Case[]): Judge {
  return async (starts, trial) => {
    const all = starts.flatMap((start) => {
      const cases = casesOf(start, starts.length, trial);
      return [...new Map(cases.map((one) => [canonicalJson(one.input), { start, one }])).values()];
    });
    if (all.length === 0) throw new Untried("the contract and the sandbox allow no such input");
    const isTooMany = all.length > MAX_INPUTS;
    if (isTooMany)
      trial.note(`${all.length - MAX_INPUTS} of ${all.length} inputs; another seed picks others`);
    const chosen = isTooMany ? shuffled(all, trial.random).slice(0, MAX_INPUTS) : all;
    for (const { start, one } of inTime(chosen, trial)) await ensureAnswers(tool, start, one, trial);
  };
}

/** A test for each kind of variation that the input's schema has room for. */
export function variedJudges(tool: Sandboxed): [title: string, judge: Judge][] {
  const { document } = tool.subject.newest.input;
  if (tool.sandbox.fixed?.includes(".")) return [];
  const judges = GROUPS.filter(([, , applies]) => someSchema(document, document.root, applies)).map(
    ([title, kinds]): [string, Judge] => [
      title,
      sending(tool, ({ variations }) => variations.single.filter(({ kind }) => kinds.includes(kind))),
    ],
  );
  const mixed = sending(tool, ({ variations }, count, { random }) =>
    variations.mixed(PAIRS, Math.ceil(MIXTURES / count), random),
  );
  return judges.length > 0 ? [...judges, ["answers seeded random inputs", mixed]] : [];
}
