import { setTimeout as sleep } from "node:timers/promises";
import { isError } from "../core/built-ins.js";
import { type ConversationKeys, callKey } from "./keys.js";
import type { Ledger, RecordChange, RecordKind, Snapshot, StoredRecord } from "./ledger.js";
import type { Bodies, CallRecord } from "./records.js";

/** Each conflict means that another commit won, so this many is a fault and not bad luck. */
const MAX_CONFLICTS = 200;

export class LedgerUnavailable extends Error {
  override readonly name = "LedgerUnavailable";

  constructor(cause: unknown) {
    super(`The ledger is unavailable: ${isError(cause) ? cause.message : String(cause)}`, { cause });
  }
}

/** The records that one piece of work has read, and its changes, which commit only if those still stand. */
export class Transaction {
  /** The ledger's clock at the latest read. */
  now = 0;
  readonly #ledger: Ledger;
  readonly #known = new Map<string, Pick<StoredRecord, "body" | "revision" | "updatedAt"> | undefined>();
  #changes: Map<string, RecordChange> | undefined;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Reads those of the keys that have not been read yet, in one round trip. */
  async load(keys: readonly string[]): Promise<void> {
    const missing = this.#known.size === 0 ? keys : keys.filter((key) => !this.#known.has(key));
    if (missing.length === 0) return;
    let snapshot: Snapshot<StoredRecord | undefined>;
    try {
      snapshot = await this.#ledger.read(missing);
    } catch (error) {
      throw new LedgerUnavailable(error);
    }
    this.now = snapshot.now;
    for (let i = 0; i < missing.length; i++) this.#known.set(missing[i] as string, snapshot.records[i]);
  }

  /** Takes a record as read, from a scan. */
  adopt(record: StoredRecord): void {
    this.#known.set(record.key, record);
  }

  /** Takes a record as read when the ledger cannot be. No change to it can commit. */
  assume<Kind extends RecordKind>(_kind: Kind, key: string, body: Bodies[Kind]): void {
    this.#known.set(key, { body, revision: 2 ** 31 - 2, updatedAt: this.now });
  }

  get changed(): boolean {
    return this.#changes !== undefined;
  }

  get<Kind extends RecordKind>(_kind: Kind, key: string): Bodies[Kind] | undefined {
    const body = (this.#changes?.get(key) ?? this.#known.get(key))?.body;
    return (body ?? undefined) as Bodies[Kind] | undefined;
  }

  /** How long ago a record that has been read was last written. Infinite if there is none. */
  ageOf(key: string): number {
    return this.now - (this.#known.get(key)?.updatedAt ?? Number.NEGATIVE_INFINITY);
  }

  put<Kind extends RecordKind>(kind: Kind, key: string, owner: string, body: Bodies[Kind], label = ""): void {
    this.#stage({ key, kind, owner, label, body });
  }

  delete(kind: RecordKind, key: string): void {
    this.#stage({ key, kind, owner: "", label: "", body: null });
  }

  #stage({ key, kind, owner, label, body }: Omit<RecordChange, "expected">): void {
    const expected = this.#known.get(key)?.revision ?? 0;
    this.#changes ??= new Map();
    this.#changes.set(key, { key, kind, owner, label, body, expected });
  }

  getCall(id: string): CallRecord | undefined {
    return this.get("call", callKey(id));
  }

  putConversation(keys: ConversationKeys, conversation: Bodies["conversation"]): void {
    this.put("conversation", keys.conversation, keys.owner, conversation, conversation.pins);
  }

  /** Drops what was read and changed, so that the next `load` asks the ledger. */
  reset(): void {
    this.#known.clear();
    this.#changes = undefined;
  }

  /** False, and everything is reset, if a changed record was not as it had been read. */
  async commit(): Promise<boolean> {
    if (!this.#changes) return true;
    const changes = [...this.#changes.values()];
    this.#changes = undefined;
    let applied = false;
    try {
      applied = await this.#ledger.commit(changes);
    } catch (error) {
      throw new LedgerUnavailable(error);
    } finally {
      if (!applied) this.reset();
    }
    if (!applied) return false;
    for (const { key, body, expected } of changes)
      this.#known.set(key, body ? { body, revision: expected + 1, updatedAt: this.now } : undefined);
    return true;
  }

  /** Loads, works and commits, from the start again after each conflict. `work` must have no other effect. */
  async run<T>(keys: readonly string[], work: () => T | Promise<T>): Promise<T> {
    for (let conflicts = 1; ; conflicts++) {
      let result: T;
      try {
        await this.load(keys);
        result = await work();
      } catch (error) {
        this.reset();
        throw error;
      }
      if (await this.commit()) return result;
      await yieldAfter(conflicts);
    }
  }
}

/** Spreads out writers that keep colliding. */
export async function yieldAfter(conflicts: number): Promise<void> {
  if (conflicts >= MAX_CONFLICTS) throw new LedgerUnavailable(new Error("too many conflicting writes"));
  if (conflicts > 2) await sleep(Math.random() * Math.min(2 * conflicts, 50));
}
