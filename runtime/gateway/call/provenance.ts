import { issueAt } from "../../arguments/explain.js";
import { hasSensitiveParts, maskSensitive, sensitivityIn } from "../../arguments/sensitivity.js";
import { getOwn, type Json, type Place } from "../../core/json.js";
import type { Source } from "../../core/schema.js";
import { keyBeside } from "../../ledger/keys.js";
import { SENSITIVE_FACT } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { canonicalJson, jsonEqual } from "../../values/canonical.js";
import { formatPath, parsePath, valuesAt } from "../../values/path.js";
import { walkValue } from "../../values/walk.js";
import { type Failure, unknownReference } from "../api/failures.js";
import type { Answer } from "../state/answer.js";
import { type Delivery, type ReceivedCall, salted, type ValidCall } from "../state/call.js";
import { firstNameOf, type Session } from "../state/session.js";
import { shownName } from "../tools/offers.js";

/** A value under an `x-from`. */
interface Reference {
  place: Place;
  from: readonly Source[];
  /** Any one of these records proves it. */
  keys: string[];
}

/** A fact that is seen again is rewritten at most this often, so that it does not expire. */
const REFRESH_AFTER_MS = 60_000;

export interface Fact {
  readonly key: string;
  readonly isSensitive: boolean;
}

/** What an answer shows: that its tool succeeded, and that it returned the values which some `x-from` wants. */
export function factsOf({ session, tool }: ReceivedCall, { state, newestOutput: output }: Answer): Fact[] {
  if (!tool) return [];
  const expires = session.policy.memoryMs !== undefined && session.offers.prerequisites?.has(tool.name);
  const facts =
    expires && state === "succeeded" ? [{ key: successKey(session, tool.name), isSensitive: false }] : [];
  if (tool.sources.length === 0 || output === undefined) return facts;
  const schema = tool.newest.contract.output;
  const masked = schema && hasSensitiveParts(schema) ? maskSensitive(schema, output) : undefined;
  for (const { path, steps } of tool.sources) {
    const harmless = masked === undefined ? undefined : new Set(valuesAt(masked, steps).flat());
    for (const value of new Set(valuesAt(output, steps).flat()))
      facts.push({
        key: factKey(session, { tool: tool.name, path }, value),
        isSensitive: harmless?.has(value) === false,
      });
  }
  return facts;
}

/** The facts have been loaded. */
export function recordFacts(session: Session, transaction: Transaction, facts: readonly Fact[]): void {
  for (const { key, isSensitive } of facts) {
    const wasSensitive = transaction.get("fact", key)?.sensitive === true;
    const expires = wasSensitive || session.policy.memoryMs !== undefined;
    const isStale = transaction.ageOf(key) > (expires ? REFRESH_AFTER_MS : Number.MAX_VALUE);
    if (isStale || (isSensitive && !wasSensitive))
      putFact(session, transaction, key, isSensitive || wasSensitive);
  }
}

function putFact({ keys }: Session, transaction: Transaction, key: string, isSensitive: boolean): void {
  if (isSensitive) transaction.put("fact", key, keys.owner, { sensitive: true }, SENSITIVE_FACT);
  else transaction.put("fact", key, keys.owner, {});
}

export function isRemembered({ policy }: Session, transaction: Transaction, fact: string): boolean {
  return transaction.ageOf(fact) < (policy.memoryMs ?? Number.POSITIVE_INFINITY);
}

/** Where a success expires, it is a fact too. Otherwise the conversation lists the tools that have succeeded. */
export function successKey(session: Session, tool: string): string {
  return keyBeside(session.keys.conversation, "fact", salted(session, firstNameOf(session, tool)));
}

/** Refuses the values under an `x-from` that no result in this conversation held and nobody vouched for. */
export async function checkProvenance(
  { session, tool, args }: ValidCall,
  { transaction }: Delivery,
): Promise<Failure | undefined> {
  const references: Reference[] = [];
  walkValue(tool.newest.input, args.input, ({ from, default: usual }, whole, at) => {
    if (!from || (usual !== undefined && jsonEqual(usual, whole))) return;
    const isList = Array.isArray(whole);
    for (const [index, value] of (isList ? whole : [whole]).entries()) {
      if (value === null || isKnown(session, from, value)) continue;
      const place = isList ? [...at, index] : [...at];
      references.push({ place, from, keys: from.map((source) => factKey(session, source, value)) });
    }
  });
  await transaction.load([...new Set(references.flatMap(({ keys }) => keys))]);
  // The source may not have known that the value is a secret.
  for (const { place, keys } of references)
    if (sensitivityIn(tool.newest.contract.input, place) !== "none")
      for (const key of keys)
        if (isRemembered(session, transaction, key) && !transaction.get("fact", key)?.sensitive)
          putFact(session, transaction, key, true);
  const unproved = references.filter(
    ({ keys }) => !keys.some((key) => isRemembered(session, transaction, key)),
  );
  if (unproved.length === 0) return undefined;

  const found = unproved.map(({ place, from }) => {
    const sources = from.map(({ tool, path }) => `${path} in a result of ${shownName(session.offers, tool)}`);
    return issueAt(
      args.form,
      args.read,
      place,
      "was not returned in this conversation",
      `a value of ${sources.join(", or of ")}`,
    );
  });
  const tools = new Set(
    unproved.flatMap(({ from }) => from.map(({ tool }) => shownName(session.offers, tool))),
  );
  return unknownReference(found, [...tools]);
}

function factKey(session: Session, { tool, path }: Source, value: Json): string {
  return keyBeside(
    session.keys.conversation,
    "fact",
    salted(session, firstNameOf(session, tool), path, textOf(value)),
  );
}

/** An id is the same id whether it travels as a number or as its digits. */
function textOf(value: Json): string {
  return canonicalJson(typeof value === "number" ? String(value) : value);
}

function isKnown({ known }: Session, from: readonly Source[], value: Json): boolean {
  if (!known) return false;
  const text = textOf(value);
  const lists = Array.isArray(known)
    ? [known]
    : from.flatMap(({ tool, path }) =>
        [tool, formatPath([{ key: tool }, ...(parsePath(path) ?? [])])].map((name) =>
          getOwn(known as Record<string, Json[]>, name),
        ),
      );
  return lists.some((list) => list?.some((member: Json) => textOf(member) === text));
}
