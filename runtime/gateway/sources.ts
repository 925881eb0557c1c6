import { issueAt } from "../arguments/explain.js";
import type { ArgumentForm } from "../arguments/form.js";
import { getOwn, type Json, type Place } from "../core/json.js";
import type { Source } from "../core/schema.js";
import { keyBeside } from "../ledger/keys.js";
import { canonicalJson, jsonEqual } from "../values/canonical.js";
import { formatPath, parsePath, valuesAt } from "../values/path.js";
import { walkValue } from "../values/walk.js";
import type { Answer } from "./answers.js";
import type { Checked, Delivery } from "./delivery.js";
import { type Failure, unknownReference } from "./failures.js";
import { type Session, shownName } from "./session.js";

interface Claim {
  place: Place;
  from: readonly Source[];
  /** Any one of these records proves it. */
  keys: string[];
}

/** The keys of the records which say that this tool returned the values that some `x-from` wants. */
export function factsOf(delivery: Delivery, { newestOutput: output }: Answer): string[] {
  const { tool } = delivery;
  if (!tool || tool.sources.length === 0 || output === undefined) return [];
  const keys = tool.sources.flatMap(({ path, steps }) =>
    valuesAt(output, steps)
      .flat()
      .map((value) => factKey(delivery, { tool: tool.name, path }, value)),
  );
  return [...new Set(keys)];
}

/** Refuses the values under an `x-from` that no result in this conversation held and nobody vouched for. */
export async function checkSources(delivery: Delivery, checked: Checked): Promise<Failure | undefined> {
  const { session, transaction } = delivery;
  const claims: Claim[] = [];
  walkValue(checked.tool.newest.input, checked.input, ({ from, default: usual }, whole, at) => {
    if (!from || (usual !== undefined && jsonEqual(usual, whole))) return;
    const isList = Array.isArray(whole);
    for (const [index, value] of (isList ? whole : [whole]).entries()) {
      if (value === null || isKnown(session, from, value)) continue;
      const place = isList ? [...at, index] : [...at];
      claims.push({ place, from, keys: from.map((source) => factKey(delivery, source, value)) });
    }
  });
  await transaction.load([...new Set(claims.flatMap(({ keys }) => keys))]);
  const unproved = claims.filter(({ keys }) => !keys.some((key) => transaction.get("fact", key)));
  if (unproved.length === 0) return undefined;

  const found = unproved.map(({ place, from }) => {
    const sources = from.map(({ tool, path }) => `${path} in a result of ${shownName(session, tool)}`);
    const form = checked.offer.form as ArgumentForm;
    return issueAt(
      form,
      checked.read,
      place,
      "was not returned in this conversation",
      `a value of ${sources.join(", or of ")}`,
    );
  });
  const tools = new Set(unproved.flatMap(({ from }) => from.map(({ tool }) => shownName(session, tool))));
  return unknownReference(found, [...tools]);
}

function factKey(delivery: Delivery, { tool, path }: Source, value: Json): string {
  return keyBeside(delivery.session.home.conversation, "fact", delivery.salted(tool, path, textOf(value)));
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
