import { giveUp, takeSteps } from "./steps.js";

/** Does one small part of a match, and returns the next. Undefined where this way of matching has failed. */
export type Step = (match: Match) => Step | undefined;
export type Direction = 1 | -1;

/** Bounds a match's memory, and lets a simple group repeat over the largest arguments. */
const MAX_TRAIL = 2 ** 23;

/** Follows a pattern's last step. */
export const MATCHED: Step = () => MATCHED;

/** One text being matched: the place in it, and the ways that are still to try. */
export class Match {
  readonly text: string;
  at = 0;
  /** The counts of loops and the bounds of groups. -1 where there is none. */
  readonly #registers: number[];
  /** Pairs, latest last: a step and the place to try it at, or a register and the value to put back. */
  readonly #trail: (Step | number)[] = [];
  readonly #unicode: boolean;

  constructor(text: string, registers: number, unicode: boolean) {
    this.text = text;
    this.#registers = new Array<number>(registers).fill(-1);
    this.#unicode = unicode;
  }

  get(register: number): number {
    return this.#registers[register] as number;
  }

  set(register: number, value: number): void {
    this.#trail.push(register, this.get(register));
    this.#registers[register] = value;
  }

  /** Leaves `step` to be tried from here, should all that follows fail. */
  otherwise(step: Step): void {
    this.#trail.push(step, this.at);
  }

  /** Moves over one character and returns its code, or returns -1 at the end of the text. */
  move(direction: Direction): number {
    const { text, at } = this;
    if (at === (direction > 0 ? text.length : 0)) return -1;
    const isPair = this.isInsidePair(at + direction);
    this.at += isPair ? 2 * direction : direction;
    const start = Math.min(at, this.at);
    return isPair ? (text.codePointAt(start) as number) : text.charCodeAt(start);
  }

  isInsidePair(index: number): boolean {
    return this.#unicode && index > 0 && (this.text.codePointAt(index - 1) as number) > 0xffff;
  }

  /** Whether some way leads from `first` to `MATCHED`. The first that does keeps its groups; no other is tried later. */
  run(first: Step): boolean {
    const trail = this.#trail;
    const base = trail.length;
    let step: Step | undefined = first;
    while (step !== MATCHED) {
      takeSteps(1);
      if (trail.length > MAX_TRAIL) giveUp();
      step = step(this) ?? this.#backtrack(base);
      if (!step) return false;
    }
    takeSteps(trail.length - base);
    const left = trail.splice(base);
    for (let index = 0; index < left.length; index += 2)
      if (typeof left[index] === "number") trail.push(left[index] as number, left[index + 1] as number);
    return true;
  }

  #backtrack(base: number): Step | undefined {
    while (this.#trail.length > base) {
      const value = this.#trail.pop() as number;
      const target = this.#trail.pop() as Step | number;
      if (typeof target === "function") {
        this.at = value;
        return target;
      }
      this.#registers[target] = value;
    }
    return undefined;
  }
}
