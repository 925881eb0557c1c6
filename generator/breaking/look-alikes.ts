import { posix } from "node:path";
import { PLACEHOLDER } from "../../runtime/core/http-binding.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import { type Contract, namesInOrder, newestOf, type ToolContracts } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { actOtherwise, fieldNamesOf, isWrite, Resemblance } from "./resemblance.js";

/** A new tool that may be a released one under another name. */
export interface LookAlike {
  added: Contract;
  released: Contract;
  finding: Finding;
}

/** The words by which a copy's name usually differs. */
const COPY_WORD = /^(v?\d+|new|old|copy|next|legacy)$/;

/** What two tools may have in common. `place`: one is the next version in the other's folder. */
type Mark = "name" | "purpose" | "operation" | "shape" | "place";
type Index = Map<string, Contract[]>;

/**
 * Compares the added tools with the released ones. Tools that stay often share fields, so a copy must be plain to
 * see. Where a tool has gone, a resemblance is enough.
 */
export function findLookAlikes(
  added: readonly ToolContracts[],
  removed: readonly Contract[],
  staying: readonly Contract[],
): LookAlike[] {
  // Telling the class of a tool parses it.
  if (added.length === 0) return [];
  const [gone, kept] = [indexOf(removed), indexOf(staying.filter(isWrite))];
  const resemblance = removed.length > 0 ? new Resemblance(staying) : undefined;
  return added.flatMap((tool) => {
    const newest = newestOf(tool);
    const marks = marksOf(newest, (tool.versions[0] as Contract).version - 1);
    const among = (index: Index, isSame: typeof isCopy): Contract | undefined =>
      [...sharedMarks(marks, index)]
        .sort(([, a], [, b]) => b.size - a.size)
        .find(([released, shared]) => isSame(released, newest, shared))?.[0];
    const predecessor =
      removed.find(({ file }) => tool.versions.some((version) => version.file === file)) ??
      among(gone, isSuccessor) ??
      resemblance?.predecessorOf(
        newest,
        removed.filter((other) => !goElsewhere(other, newest)),
      );
    const original = among(kept, isCopy);
    return [
      ...(predecessor
        ? [{ added: newest, released: predecessor, finding: renamed(predecessor, newest) }]
        : []),
      ...(original ? [{ added: newest, released: original, finding: copied(original, newest) }] : []),
    ];
  });
}

function isSuccessor(released: Contract, added: Contract, shared: ReadonlySet<Mark>): boolean {
  if (shared.has("place") || shared.has("operation")) return true;
  // An API can move an operation, but its tool is then the same in more than one way.
  if (goElsewhere(released, added)) return shared.size > 1 && !actOtherwise(released, added);
  return shared.has("name") || isDescribedAlike(released, added, shared);
}

function isCopy(released: Contract, added: Contract, shared: ReadonlySet<Mark>): boolean {
  if (goElsewhere(released, added)) return false;
  if (shared.has("place") || shared.has("name")) return true;
  // Nothing keeps the others from running twice, and one request often serves several of them.
  const isGuarded =
    released.policy.idempotency.class === "non_idempotent_write" || released.policy.approval === "required";
  if (isGuarded && shared.has("operation")) return true;
  return (isGuarded || shared.has("purpose")) && isDescribedAlike(released, added, shared);
}

/** A purpose can be boilerplate, and tools that act on one thing can have one shape. So neither is enough alone. */
function isDescribedAlike(released: Contract, added: Contract, shared: ReadonlySet<Mark>): boolean {
  if (actOtherwise(released, added)) return false;
  if (!shared.has("purpose")) return shared.has("shape") && isWrite(released) === isWrite(added);
  const [was, is] = [fieldNamesOf(released), new Set(fieldNamesOf(added))];
  const common = was.filter((field) => is.has(field)).length;
  return common >= Math.min(was.length, is.size) - (Math.max(was.length, is.size) >> 2);
}

function indexOf(contracts: readonly Contract[]): Index {
  const index: Index = new Map();
  for (const contract of contracts)
    for (const [, key] of marksOf(contract, contract.version))
      if (!index.get(key)?.push(contract)) index.set(key, [contract]);
  return index;
}

function sharedMarks(marks: [Mark, string][], index: Index): Map<Contract, Set<Mark>> {
  const shared = new Map<Contract, Set<Mark>>();
  for (const [mark, key] of marks)
    for (const other of index.get(key) ?? []) shared.set(other, (shared.get(other) ?? new Set()).add(mark));
  return shared;
}

/** Each with a key that is equal for tools that share it. `version` is the one that a next version would follow. */
function marksOf(contract: Contract, version: number): [Mark, string][] {
  const { name, file, purpose, policy, input, output } = contract;
  const schemas = [input, output].map((schema) => schema && withoutAnnotation(schema, "origin"));
  const marks: [Mark, unknown][] = [
    [
      "name",
      wordsOf(name)
        .filter((word) => !COPY_WORD.test(word))
        .sort(),
    ],
    ["purpose", wordsOf(purpose)],
    ["operation", operationOf(contract)],
    ["shape", fieldNamesOf(contract).length > 0 && [schemas, policy.errors.map(({ code }) => code)]],
    ["place", /^v\d+\./.test(posix.basename(file)) && [version, posix.dirname(file)]],
  ];
  return marks.filter(([, value]) => value).map(([mark, value]) => [mark, JSON.stringify([mark, value])]);
}

/** One request can serve several tools, each with its own fixed values. An API's next version does the same work. */
function operationOf({ policy: { backend } }: Contract): string | undefined {
  if (!backend) return undefined;
  const request = backend.request?.replace(PLACEHOLDER, "{}").replace(/\/v\d+(?=\/)/g, "");
  const fixed = Object.entries(backend.fields ?? {}).filter(([, { value }]) => value !== undefined);
  const values = fixed.map(([field, { value }]) => JSON.stringify([field, value]));
  return `${backend.name} ${request ?? backend.tool} ${values.sort()}`;
}

function goElsewhere(a: Contract, b: Contract): boolean {
  return Boolean(a.policy.backend && b.policy.backend) && operationOf(a) !== operationOf(b);
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/v\d+|[\p{L}\p{M}]+|\p{N}+/gu) ?? [text];
}

function renamed(released: Contract, added: Contract): Finding {
  const effect = isWrite(released)
    ? "so a write that was done under the old name could be done twice"
    : "and conversations that were shown the old name lose the tool";
  const message = `${released.name} has been removed, and the new ${added.name} looks like it. The ledger would take them for two tools, ${effect}.`;
  const names = namesInOrder(released).join(", ");
  const remedy = `If it is the same tool, add \`formerly: [${names}]\`, as \`toolc rename\` does.`;
  return error("renamed-without-formerly", placeIn(added.file, "name"), message, remedy);
}

function copied(released: Contract, added: Contract): Finding {
  const message = `The new ${added.name} looks like a copy of ${released.name}. The ledger would take them for two tools, so a write could be done twice, once through each.`;
  const remedy = `Delete the copy. Give ${released.name} a new name with \`toolc rename\`, which writes \`formerly\`, or a new shape with \`toolc bump\`.`;
  return error("tool-copied", placeIn(added.file, "name"), message, remedy);
}
