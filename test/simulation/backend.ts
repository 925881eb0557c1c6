import { TOOLS } from "./contracts.js";
import { NEVER } from "./world.js";

/** Each conversation has a value for each item, and a set of items. Every other write only adds to `effects`. */
const CHANGES = {
  set: ({ memo }) => ["value", memo],
  edit: ({ memo }) => ["value", memo],
  add: () => ["member", true],
  insert: () => ["member", true],
  remove: () => ["member", false],
};

/** The part of the backend's state that a call changes, and the value that it leaves there. */
export function changeOf({ principal, conversation, tool, input }) {
  const [part, value] = CHANGES[tool]?.(input) ?? [];
  return part && { cell: `${principal} ${conversation} ${part} ${input.item}`, value };
}

/** The system that the writes go to. */
export class Backend {
  /** The runs that took effect, in order. */
  effects = [];
  /** For each cell, the runs that changed it, in order. The last one's value is the cell's. */
  cells = new Map();
  #replies = new Map();
  #world;

  constructor(world) {
    this.#world = world;
  }

  /** If so, it answers a key that it knows as it did the first time, and does nothing. */
  honoursKeys({ tool }) {
    return this.#world.settings.honoursKeys || TOOLS[tool].resend === true;
  }

  /** Carries out a run's request, or refuses it with `code`. Answers `{ effect }` or `{ code }`. */
  receive(run, code) {
    const { call, key } = run;
    const known = this.#replies.get(key);
    if (known) {
      this.#world.reach("a key that the backend knows", `run ${run.receipt}`);
      return known;
    }
    const reply = code ? { code } : { effect: run };
    if (this.honoursKeys(call)) this.#replies.set(key, reply);
    if (code) return reply;

    Object.assign(run, { applied: this.#world.step(), appliedAt: performance.now() });
    this.effects.push(run);
    const change = changeOf(call);
    if (change) this.cells.set(change.cell, [...(this.cells.get(change.cell) ?? []), run]);
    this.#world.note(`run ${run.receipt} TAKES EFFECT`);
    if (run.host.dead) this.#world.reach("an effect after the crash");
    return reply;
  }

  /**
   * What became of the requests under a key. It cannot see an executor that has yet to send its request: that is
   * what the lease is for. Where the lease could not be renewed it is cautious, unless the schedule is a rash one.
   */
  lookUp(key) {
    const world = this.#world;
    const effect = this.effects.find((run) => run.key === key);
    if (effect) {
      effect.learnt = Math.min(effect.learnt, world.step());
      return { state: "succeeded", output: { receipt: effect.receipt } };
    }
    const open = world.runs.filter((run) => run.key === key && run.closed === NEVER);
    if (open.some(({ sent }) => sent)) return { state: "outcome_unknown" };
    if (open.some(({ slow, host, handling }) => slow && host.troubled > handling.started)) {
      if (!world.settings.rash) return { state: "outcome_unknown" };
      world.misled = true;
    }
    return { state: "failed" };
  }
}
