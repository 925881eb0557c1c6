import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { compilePattern } from "../../runtime/values/pattern.js";
import { type CharacterTest, characterTest, characterTests } from "./alphabet.js";
import type { Solver } from "./facts.js";

interface Node {
  /** What it takes to pass: a character, or being at one end of the text. */
  needs?: CharacterTest | "start" | "end";
  next: number[];
}

/** Where a pattern stands after some text. */
export interface State {
  id: number;
  /** Whether the text matches if it ends here. */
  matches: boolean;
  /** Whether nothing that follows can change that. */
  isSettled: boolean;
  nodes: number[];
  after: Map<string, State>;
}

const [MATCH, FAIL] = [0, 1];
/** Making a node costs this much work, so that a long counted repetition ends the search early. */
const NODE_COST = 10;

/**
 * A pattern as a finite automaton. Lookaround, word boundaries and backreferences are beyond one: if `lenient`
 * they always pass, so that it matches more than the pattern, and otherwise they never do.
 */
export class Automaton {
  readonly start: State;
  readonly tests: CharacterTest[];
  readonly unicode: boolean;
  isExact = true;
  readonly #nodes: Node[] = [{ next: [] }, { next: [] }];
  readonly #states = new Map<string, State>();
  readonly #entry: number;
  readonly #lenient: boolean;
  readonly #solver: Solver;

  constructor(source: string, lenient: boolean, solver: Solver) {
    this.unicode = compilePattern(source).unicode;
    this.#lenient = lenient;
    this.#solver = solver;
    const tree = new RegExpParser().parsePattern(source, 0, source.length, { unicode: this.unicode });
    this.tests = characterTests(tree, this.unicode);
    // In the older syntax, these stand for halves of characters.
    const splitsCharacters = !this.unicode && /[\ud800-\udfff]|\\ud[89a-f]/i.test(source);
    this.#entry = splitsCharacters ? this.#anyText(MATCH) : this.#build(tree, MATCH);
    this.start = this.#stateOf([], true);
  }

  step(state: State, character: string): State {
    if (state.isSettled) return state;
    if (!this.unicode && character.length > 1)
      return this.step(this.step(state, character.charAt(0)), character.charAt(1));
    let next = state.after.get(character);
    if (!next) {
      const passed = state.nodes.flatMap((index) => {
        const { needs, next } = this.#nodes[index] as Node;
        return typeof needs === "object" && needs.passes(character) ? next : [];
      });
      next = this.#stateOf(passed, false);
      state.after.set(character, next);
    }
    return next;
  }

  #stateOf(passed: number[], atStart: boolean): State {
    // A match may begin anywhere.
    const reached = this.#reach([...passed, this.#entry], atStart, false);
    const matches = this.#reach([...reached], atStart, true).has(MATCH);
    const waits = (index: number): boolean => typeof this.#nodes[index]?.needs === "object";
    const nodes = reached.has(MATCH) ? [MATCH] : [...reached].filter(waits).sort((a, b) => a - b);
    const key = `${matches} ${nodes}`;
    const isSettled = reached.has(MATCH) || (nodes.length === 0 && !matches);
    const state = this.#states.get(key) ?? {
      id: this.#states.size,
      matches,
      isSettled,
      nodes,
      after: new Map(),
    };
    this.#states.set(key, state);
    return state;
  }

  #reach(from: number[], atStart: boolean, atEnd: boolean): Set<number> {
    const reached = new Set(from);
    for (const index of reached) {
      const { needs, next } = this.#nodes[index] as Node;
      if (!needs || (needs === "start" && atStart) || (needs === "end" && atEnd))
        for (const other of next) reached.add(other);
    }
    this.#solver.spend(reached.size);
    return reached;
  }

  #add(node: Node): number {
    this.#solver.spend(NODE_COST);
    return this.#nodes.push(node) - 1;
  }

  /** The node at which `element` starts, given the one that follows it. */
  #build(element: AST.Pattern | AST.Element, next: number): number {
    if (element.type === "Group" && element.modifiers) return this.#anyText(next);
    switch (element.type) {
      case "Pattern":
      case "Group":
      case "CapturingGroup":
        return this.#add({
          next: element.alternatives.map(({ elements }) =>
            elements.reduceRight((rest, inner) => this.#build(inner, rest), next),
          ),
        });
      case "Quantifier": {
        const { min, max, element: inner } = element;
        let start = next;
        if (max === Infinity) start = this.#loop((again) => this.#build(inner, again), next);
        else for (let n = min; n < max; n++) start = this.#add({ next: [this.#build(inner, start), next] });
        for (let n = 0; n < min; n++) start = this.#add({ next: [this.#build(inner, start)] });
        return start;
      }
      case "Assertion":
        if (element.kind === "start" || element.kind === "end")
          return this.#add({ needs: element.kind, next: [next] });
        this.isExact = false;
        return this.#lenient ? next : FAIL;
      case "Backreference":
        return this.#anyText(next);
      default:
        return this.#add({ needs: characterTest(element, this.unicode), next: [next] });
    }
  }

  #loop(body: (again: number) => number, next: number): number {
    const node = { next: [next] };
    const index = this.#add(node);
    node.next.push(body(index));
    return index;
  }

  #anyText(next: number): number {
    this.isExact = false;
    const needs = { passes: (): boolean => true, edges: [] };
    return this.#lenient ? this.#loop((again) => this.#add({ needs, next: [again] }), next) : FAIL;
  }
}
