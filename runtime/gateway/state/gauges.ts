import { setTimeout as sleep } from "node:timers/promises";
import { type BatchObservableResult, type Meter, type ObservableGauge, ValueType } from "@opentelemetry/api";
import { isOnWorkers } from "../../core/platform.js";
import type { BacklogEntry } from "./backlog.js";
import { instrumentsOf } from "./meter.js";

const LOOK_EVERY_MS = 1000;

/** Resolves to undefined if the ledger could not be read. */
export type BacklogReader = () => Promise<BacklogEntry[] | undefined>;

/**
 * One callback reports for all of the process's gateways, since those of several would overwrite each other's
 * values. They are held weakly, so that one that is dropped without `close` is still collected.
 */
const readers = new Set<WeakRef<BacklogReader>>();
let isLooking = false;

/** Reports a gateway's backlog for as long as the caller holds `read`. Returns the function that ends that. */
export function watchBacklog(read: BacklogReader): () => void {
  // There, a ledger's connection belongs to one request, and a collection may come in any other.
  if (isOnWorkers()) return () => {};
  const reader = new WeakRef(read);
  readers.add(reader);
  registerGauges();
  if (!isLooking) void lookForProvider();
  return () => void readers.delete(reader);
}

/** The API does not announce a provider, and there may be no call that would notice one. */
async function lookForProvider(): Promise<void> {
  isLooking = true;
  while (liveReaders().length > 0) {
    registerGauges();
    await sleep(LOOK_EVERY_MS, undefined, { ref: false });
  }
  isLooking = false;
}

function liveReaders(): BacklogReader[] {
  for (const reader of readers) if (!reader.deref()) readers.delete(reader);
  return [...readers].flatMap((reader) => reader.deref() ?? []);
}

/** Undefined unless every ledger has answered: a part of the backlog would pass for the whole. */
async function readAll(): Promise<BacklogEntry[] | undefined> {
  const backlogs = await Promise.all(liveReaders().map((read) => read()));
  if (backlogs.length === 0 || !backlogs.every((backlog) => backlog !== undefined)) return undefined;
  // Gateways may share a ledger.
  return [...new Map(backlogs.flat().map((entry) => [entry.id, entry])).values()];
}

const registerGauges = instrumentsOf((meter: Meter): void => {
  const countOf = (name: string, unit: string, description: string): ObservableGauge =>
    meter.createObservableGauge(name, { unit, description, valueType: ValueType.INT });
  const unknown = countOf("toolc.write.unknown", "{write}", "Writes whose unknown outcome is not settled.");
  const doubled = countOf("toolc.write.doubled", "{write}", "Writes that may have happened twice.");
  const waiting = countOf("toolc.approval.waiting", "{approval}", "Calls that wait for a decision.");
  const oldest = meter.createObservableGauge("toolc.approval.max_age", {
    unit: "s",
    description: "How long the oldest waiting approval has waited.",
  });
  // A tool stays here, since an SDK may repeat the last value of a series that is no longer observed.
  const unknownByTool = new Map<string, number>();

  const observe = async (result: BatchObservableResult): Promise<void> => {
    const backlog = await readAll();
    if (!backlog) return;
    const needing = (what: BacklogEntry["needs"]): BacklogEntry[] =>
      backlog.filter(({ needs }) => needs === what);
    for (const tool of unknownByTool.keys()) unknownByTool.set(tool, 0);
    for (const { tool } of needing("settling")) unknownByTool.set(tool, (unknownByTool.get(tool) ?? 0) + 1);
    for (const [tool, count] of unknownByTool) result.observe(unknown, count, { "gen_ai.tool.name": tool });
    const approvals = needing("approval");
    result.observe(doubled, needing("review").length);
    result.observe(waiting, approvals.length);
    result.observe(oldest, approvals.reduce((most, { ageMs }) => Math.max(most, ageMs), 0) / 1000);
  };
  meter.addBatchObservableCallback(observe, [unknown, doubled, waiting, oldest]);
});
