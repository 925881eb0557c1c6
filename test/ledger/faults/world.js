import { readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";

// The system that the writes go to. It has no defence against duplicates: every attempt has its own effect.
// An attempt is a link in one folder, since making a link is atomic and outlives any process.

const VOID = "void";

export const attemptOf = ({ conversationId, taskId }) => `${conversationId} ${taskId}`;

/** The first word on an attempt stands. Answers it. */
function decide(world, attempt, word) {
  try {
    symlinkSync(word, join(world, attempt));
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
  }
  return readlinkSync(join(world, attempt));
}

export function act(world, ctx) {
  const receipt = crypto.randomUUID();
  if (decide(world, attemptOf(ctx), receipt) !== receipt) throw new Error("The attempt was called off.");
  return { receipt };
}

/** An honest `reconcile`: it calls off an attempt that has not acted, so "failed" stays true. */
export function lookUp(world, ctx) {
  const receipt = decide(world, attemptOf(ctx), VOID);
  return receipt === VOID ? { state: "failed" } : { state: "succeeded", output: { receipt } };
}

/** The receipts of each job. */
export function effectsIn(world) {
  const effects = new Map();
  for (const attempt of readdirSync(world)) {
    const receipt = readlinkSync(join(world, attempt));
    const job = attempt.replace(/ \S+$/, "");
    if (receipt !== VOID) effects.set(job, [...(effects.get(job) ?? []), receipt]);
  }
  return effects;
}

/** While processes are being killed, `reconcile` can answer for only half of the invoices. */
export const canLookUp = (invoice) => Number(invoice) % 2 === 0;
