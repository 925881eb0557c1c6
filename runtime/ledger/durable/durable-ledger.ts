import type { Ledger, RecordChange, Snapshot, StoredRecord } from "../ledger.js";
import { Batcher } from "./batcher.js";
import { commitTogether, readTogether, toRecord } from "./batches.js";
import type { RowChange, Store } from "./store.js";

const NAME = /^[ -~]{0,64}$/;

/** A ledger on a database that is opened at first use, and again at the next use if that fails. */
export function durableLedger(name: string, open: () => Promise<Store>): Ledger {
  let opening: Promise<Store> | undefined;
  let closing: Promise<void> | undefined;
  const underWay = new Set<Promise<unknown>>();

  async function withStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
    try {
      opening ??= open().catch((error) => {
        opening = undefined;
        throw error;
      });
      return await work(await opening);
    } catch (error) {
      // The driver's error is not kept as the cause, since its fields can hold a password or a stored value.
      const { message, code } = error as NodeJS.ErrnoException;
      throw new Error(`${name}: ${message || code}`);
    }
  }

  function checkOpen(): void {
    if (closing) throw new Error(`${name}: the ledger has been closed.`);
  }

  async function unbatched<T>(work: (store: Store) => Promise<T>): Promise<T> {
    checkOpen();
    const result = withStore(work);
    underWay.add(result);
    return result.finally(() => underWay.delete(result));
  }

  const reads = new Batcher<readonly string[], Snapshot<StoredRecord | undefined>>((batch) =>
    withStore((store) => readTogether(store, batch)),
  );
  const commits = new Batcher<readonly RowChange[], boolean>((batch) =>
    withStore((store) => commitTogether(store, batch)),
  );

  async function close(): Promise<void> {
    await Promise.allSettled([reads.idle(), commits.idle(), ...underWay]);
    await (await opening)?.close();
  }

  return {
    async read(keys) {
      checkOpen();
      return reads.add(keys.map(checkName));
    },
    async commit(changes) {
      checkOpen();
      return changes.length === 0 || commits.add(changes.map(toRowChange));
    },
    scan: (query) =>
      unbatched(async (store) => {
        const { now, records } = await store.scan(query);
        return { now, records: records.map(toRecord) };
      }),
    tally: (kind) => unbatched((store) => store.tally(kind)),
    erase: (owner) => unbatched((store) => store.erase(owner)),
    purge: () => unbatched((store) => store.purge()),
    close() {
      closing ??= close();
      return closing;
    },
  };
}

/** Runs before a commit joins a batch, so that a bad one fails alone. */
function toRowChange({ key, kind, owner, label, body, expected }: RecordChange): RowChange {
  return {
    key: checkName(key),
    kind,
    owner: checkName(owner),
    label: checkName(label),
    expected,
    body: body === null ? null : JSON.stringify(body),
  };
}

function checkName(text: string): string {
  if (NAME.test(text)) return text;
  throw new TypeError("A record's key, owner and label are printable ASCII, of at most 64 characters.");
}
