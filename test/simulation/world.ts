import { seededRandom } from "../../runtime/values/random.js";

/** What really happens in one schedule. The gateway never sees it, and the oracle sees nothing else. */
export class World {
  /** `{ id, principal, conversation, task, tool, input, turn, answers, runs, decisions }`: one delivery each. */
  calls = [];
  /** `{ place, calls, made, ... }`: one response, or one call by itself. */
  turns = [];
  /** Each time that a turn was given to a process. */
  handlings = [];
  /** Each start of an executor's `run`, in order. */
  runs = [];
  /** `{ tool, from, until }` */
  switchedOff = [];
  /** The steps at which pruning ended. */
  prunings = [];
  /** What `authorize` answers, by principal and tool, where that is not "allow". */
  permissions = new Map();
  violations = [];
  reached = new Set();
  log = [];
  #steps = 0;

  constructor(seed) {
    const { fraction: random, integer: between, chance, pick } = seededRandom(seed);
    Object.assign(this, { seed, random, between, chance, pick });
  }

  /** Puts things in order where the clock shows the same time. */
  step() {
    return ++this.#steps;
  }

  note(text) {
    this.log.push([performance.now(), text]);
  }

  /** Notes something that a good set of schedules must come to. */
  reach(path, detail) {
    this.reached.add(path);
    if (detail) this.note(`${detail}: ${path}`);
  }

  violate(rule, detail) {
    this.violations.push({ rule, detail });
  }
}

export const NEVER = Number.POSITIVE_INFINITY;

/** What a dead process waits for. Each is new, so that those who wait can be collected. */
export const forever = () => new Promise(() => {});
