import { posix } from "node:path";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import { type Contract, namesInOrder, newestOf, type ToolContracts } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { describeTarget } from "./weakenings.js";

/** A new tool that may be a released one under another name. */
export interface LookAlike {
  added: Contract;
  released: Contract;
  finding: Finding;
}

/** The words by which a copy's name usually differs. */
const COPY_WORD = /^(v?\d+|new|old|copy|next|legacy)$/;
/** The share of their fields, or of their words, that a removed tool and its likely successor have in common. */
const LEAST_OVERLAP = 0.5;

const isWrite = ({ policy }: Contract): boolean => policy.idempotency.class !== "read_only";

/**
 * Compares the added tools with the released ones. Tools that stay often share fields, so a copy must be plain to
 * see. Where a tool has gone, a resemblance is enough.
 */
export function findLookAlikes(
  added: readonly ToolContracts[],
  removed: readonly Contract[],
  staying: readonly Contract[],
): LookAlike[] {
  // Telling the class of a tool parses it, so that is put off until there is a new write.
  const writes = added.some((tool) => isWrite(newestOf(tool))) ? staying.filter(isWrite) : [];
  const [gone, kept] = [indexOf(removed), indexOf(writes)];
  const traits = removed.map(traitsOf);
  return added.flatMap((tool) => {
    const newest = newestOf(tool);
    const marks = marksOf(newest, (tool.versions[0] as Contract).version - 1);
    const among = (index: Map<string, Contract[]>): Contract[] =>
      marks.flatMap((mark) => index.get(mark) ?? []);
    const own = traitsOf(newest);
    const successorOf =
      among(gone)[0] ??
      removed.find(({ file }) => tool.versions.some((version) => version.file === file)) ??
      traits.find((other) => resembles(own, other))?.contract;
    if (successorOf) return { added: newest, released: successorOf, finding: renamed(successorOf, newest) };
    const original = isWrite(newest) && among(kept).find((other) => !isOtherOperation(other, newest));
    return original ? { added: newest, released: original, finding: copied(original, newest) } : [];
  });
}

function indexOf(contracts: readonly Contract[]): Map<string, Contract[]> {
  const index = new Map<string, Contract[]>();
  for (const contract of contracts)
    for (const mark of marksOf(contract, contract.version))
      if (!index.get(mark)?.push(contract)) index.set(mark, [contract]);
  return index;
}

/** Two tools that share any of these are taken for one. `version` is the one that a next version would follow. */
function marksOf(contract: Contract, version: number): string[] {
  const { name, file, purpose, policy, input, output } = contract;
  const stem = wordsOf(name).filter((word) => !COPY_WORD.test(word));
  const schemas = [input, output].map((schema) => schema && withoutAnnotation(schema, "origin"));
  const isGuarded = policy.idempotency.class === "non_idempotent_write" || policy.approval === "required";
  return [
    `name ${stem.sort()}`,
    `purpose ${wordsOf(purpose)}`,
    policy.backend && `backend ${operationOf(contract)}`,
    isGuarded &&
      fieldNamesOf(contract).length > 0 &&
      `shape ${JSON.stringify([schemas, policy.idempotency.key, policy.errors.map(({ code }) => code)])}`,
    /^v\d+\./.test(posix.basename(file)) && `version ${version} in ${posix.dirname(file)}`,
  ].filter((mark) => typeof mark === "string");
}

/** One request can serve several tools, each with its own fixed values. */
function operationOf({ policy: { backend } }: Contract): string {
  const fixed = Object.entries(backend?.fields ?? {}).filter(([, { value }]) => value !== undefined);
  const values = fixed.map(([field, { value }]) => JSON.stringify([field, value]));
  return `${describeTarget(backend).replace(/\{.*?\}/g, "{}")} ${values.sort()}`;
}

function isOtherOperation(a: Contract, b: Contract): boolean {
  return Boolean(a.policy.backend && b.policy.backend) && operationOf(a) !== operationOf(b);
}

interface Traits {
  contract: Contract;
  /** Of its fields' names, of its purpose and of its name. */
  words: Set<string>[];
}

function traitsOf(contract: Contract): Traits {
  const lists = [fieldNamesOf(contract), wordsOf(contract.purpose), wordsOf(contract.name)];
  return { contract, words: lists.map((list) => new Set(list)) };
}

function resembles(a: Traits, b: Traits): boolean {
  if (isWrite(a.contract) !== isWrite(b.contract)) return false;
  const overlaps = a.words.filter((words, index) => {
    const others = b.words[index] as Set<string>;
    const shared = [...words].filter((word) => others.has(word)).length;
    return shared > 0 && shared >= LEAST_OVERLAP * (words.size + others.size - shared);
  });
  // A write that is missed may be done twice. A read only goes unanswered.
  return overlaps.length >= (isWrite(a.contract) ? 1 : 2);
}

function fieldNamesOf({ input: { root } }: Contract): string[] {
  const objects = root.kind === "union" ? root.branches : [root];
  return objects.flatMap((node) => (node.kind === "object" ? node.properties.map(({ name }) => name) : []));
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
