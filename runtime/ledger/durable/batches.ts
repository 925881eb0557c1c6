import type { Snapshot, StoredRecord } from "../ledger.js";
import type { Waiter } from "./batcher.js";
import type { Row, RowChange, Store } from "./store.js";

/** A batch takes no further commit once its bodies are this long. */
const MAX_BATCH_CHARACTERS = 4_000_000;

type Reader = Waiter<readonly string[], Snapshot<StoredRecord | undefined>>;
type Writer = Waiter<readonly RowChange[], boolean>;

export function toRecord({ key, kind, owner, label, revision, updatedAt, body }: Row): StoredRecord {
  return { key, kind, owner, label, revision, updatedAt, body: JSON.parse(body) };
}

/** Asks for each key once, however many readers want it. */
export async function readTogether(store: Store, readers: readonly Reader[]): Promise<Reader[]> {
  const found = new Map<string, StoredRecord | undefined>();
  for (const { request } of readers) for (const key of request) found.set(key, undefined);
  const { now, records } = await store.read([...found.keys()]);
  for (const row of records) found.set(row.key, toRecord(row));
  for (const { request, resolve } of readers) resolve({ now, records: request.map((key) => found.get(key)) });
  return [];
}

/**
 * Group commit. Of the commits that name one key, only the first is sent. If it wins, those that expected
 * the same revision have lost to it; the others wait for the next batch.
 */
export async function commitTogether(store: Store, writers: readonly Writer[]): Promise<Writer[]> {
  const taken = new Set<string>();
  const sent: Writer[] = [];
  const held: Writer[] = [];
  let characters = 0;
  for (const writer of writers) {
    if (characters > MAX_BATCH_CHARACTERS || writer.request.some(({ key }) => taken.has(key))) {
      held.push(writer);
      continue;
    }
    sent.push(writer);
    for (const { key, body } of writer.request) {
      taken.add(key);
      characters += body?.length ?? 0;
    }
  }

  const applied = await store.commit(sent.map(({ request }) => request));
  for (const [index, { resolve }] of sent.entries()) resolve(applied[index] === true);
  if (held.length === 0) return held;

  const winners = sent.flatMap(({ request }, index) => (applied[index] ? request : []));
  // A change that only requires a record to be absent leaves it absent, so nobody has lost to it.
  const effective = winners.filter(({ body, expected }) => body !== null || expected > 0);
  const replaced = new Map(effective.map(({ key, expected }) => [key, expected]));
  return held.filter(({ request, resolve }) => {
    const lost = request.some(({ key, expected }) => expected === replaced.get(key));
    if (lost) resolve(false);
    return !lost;
  });
}
