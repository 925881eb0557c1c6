import type { LoadedTool } from "../tools/catalogue.js";

/** A call whose tool is unknown runs nothing, and so needs no place of its own. */
type Subject = Pick<LoadedTool, "name" | "writes" | "policy"> | undefined;

interface Entrant {
  readonly tool: Subject;
}

/** Lets one task's calls start in the order in which they entered, overlapping only where that is safe. */
export class Scheduler {
  readonly #limit: number;
  #running: readonly Entrant[] = [];
  /** A write that may yet have to wait for approval, which would hold every call after it. */
  #undecided: Entrant | undefined;
  #waiting: { call: Entrant; start: () => void }[] = [];
  #next = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** False if the call must queue. */
  tryEnter(call: Entrant): boolean {
    return this.#waiting.length === 0 && this.#admit(call);
  }

  queue(call: Entrant): Promise<void> {
    return new Promise((start) => this.#waiting.push({ call, start }));
  }

  /** The call has passed its checks. */
  decided(call: Entrant): void {
    if (this.#undecided === call) this.#undecided = undefined;
    for (let waiter = this.#waiting[this.#next]; waiter && this.#admit(waiter.call); ) {
      waiter.start();
      waiter = this.#waiting[++this.#next];
    }
    if (this.#next > 0 && this.#next * 2 >= this.#waiting.length) {
      this.#waiting = this.#waiting.slice(this.#next);
      this.#next = 0;
    }
  }

  leave(call: Entrant): void {
    this.#running = this.#running.filter((other) => other !== call);
    this.decided(call);
  }

  #admit(call: Entrant): boolean {
    if (this.#undecided || this.#running.length >= this.#limit) return false;
    if (!this.#running.every((other) => mayOverlap(other.tool, call.tool))) return false;
    this.#running = [...this.#running, call];
    if (call.tool?.writes) this.#undecided = call;
    return true;
  }
}

function mayOverlap(earlier: Subject, later: Subject): boolean {
  if (!earlier || !later) return !earlier?.writes && !later?.writes;
  if (!earlier.policy.parallel || !later.policy.parallel || earlier.writes !== later.writes) return false;
  return !dependsOn(later, earlier) && !dependsOn(earlier, later);
}

export function dependsOn(dependant: Subject, prerequisite: Subject): boolean {
  if (!dependant || !prerequisite) return false;
  return dependant.policy.dependsOn.some(({ tools }) => tools.includes(prerequisite.name));
}

/** The calls with their indexes, in the order given, except that a prerequisite moves up to just before its dependant. */
export function inRunningOrder<Call extends Entrant>(calls: readonly Call[]): Iterable<[number, Call]> {
  if (!calls.some(({ tool }) => tool && tool.policy.dependsOn.length > 0)) return calls.entries();
  const ordered: [number, Call][] = [];
  const visited = new Set<Call>();
  const place = (call: Call, index: number): void => {
    if (visited.has(call)) return;
    visited.add(call);
    for (const [at, other] of calls.entries()) if (dependsOn(call.tool, other.tool)) place(other, at);
    ordered.push([index, call]);
  };
  calls.forEach(place);
  return ordered;
}
