import { type AST, parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import { type Direction, MATCHED, Match, type Step } from "./match.js";
import { takeSteps } from "./steps.js";

// JavaScript's own matcher can be stopped only through `node:vm`, which not every platform has, and the linear-time
// engines lack lookahead and backreferences, which contracts may use. This one follows the standard's algorithm
// (ECMA-262, "Pattern Semantics") and counts its steps. What one character matches is still JavaScript's to say.

type Atom = AST.Character | AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;

const ASCII = 128;
/** What it costs to ask JavaScript about a character. */
const LOOKUP_STEPS = 2;

/** Answers as `native.test` does. Of the flags it knows `u`, and `i` where there is no backreference. */
export function countingMatcher(native: RegExp): (text: string) => boolean {
  const { pattern } = parseRegExpLiteral(native);
  const compiler = new Compiler(pattern, native);
  const first = compiler.choice(pattern.alternatives, 1, MATCHED);
  const search: Step = (match) => {
    match.otherwise(moveOn);
    return first;
  };
  const moveOn: Step = (match) => (match.move(1) < 0 ? undefined : search);
  return (text) => {
    takeSteps(compiler.registers);
    return new Match(text, compiler.registers, native.unicode).run(search);
  };
}

/** Each method makes the first step of a part of the pattern, given the step that follows that part. */
class Compiler {
  registers = 0;
  readonly #native: RegExp;
  /** For each group that is referred to, the register of where it was entered. The next holds where it was left. */
  readonly #groups = new Map<AST.CapturingGroup, number>();

  constructor(pattern: AST.Pattern, native: RegExp) {
    this.#native = native;
    visitRegExpAST(pattern, {
      onCapturingGroupEnter: (group) => {
        if (group.references.length === 0) return;
        this.#groups.set(group, this.registers);
        this.registers += 2;
      },
    });
  }

  choice(alternatives: AST.Alternative[], direction: Direction, next: Step): Step {
    return alternatives
      .map(({ elements }) =>
        (direction > 0 ? elements.toReversed() : elements).reduce(
          (after, element) => this.#element(element, direction, after),
          next,
        ),
      )
      .reduceRight((second, first) => either(first, second));
  }

  #element(node: AST.Element, direction: Direction, next: Step): Step {
    if (isAtom(node)) {
      const has = this.#membership(node);
      return (match) => (has(match.move(direction)) ? next : undefined);
    }
    switch (node.type) {
      case "Group":
        return this.choice(node.alternatives, direction, next);
      case "CapturingGroup":
        return this.#capture(node, direction, next);
      case "Backreference":
        return this.#backreference(node, direction, next);
      case "Quantifier":
        return node.greedy && isAtom(node.element)
          ? this.#span(node, node.element, direction, next)
          : this.#loop(node, direction, next);
      case "Assertion": {
        const holds = this.#assertion(node);
        return (match) => (holds(match) ? next : undefined);
      }
    }
  }

  #membership(atom: Atom): (code: number) => boolean {
    const { flags, unicode } = this.#native;
    // Out of its pattern, a character such as `\1` or `{` could read as something else.
    const hex = atom.type === "Character" && atom.value.toString(16).padStart(4, "0");
    const member = new RegExp(hex ? (unicode ? `\\u{${hex}}` : `\\u${hex}`) : atom.raw, flags);
    const ascii = Array.from({ length: ASCII }, (_, code) => member.test(String.fromCharCode(code)));
    return (code) => {
      if (code < ASCII) return code >= 0 && (ascii[code] as boolean);
      takeSteps(LOOKUP_STEPS);
      return member.test(String.fromCodePoint(code));
    };
  }

  #assertion(node: AST.Assertion): (match: Match) => boolean {
    switch (node.kind) {
      case "start":
        return ({ at }) => at === 0;
      case "end":
        return ({ at, text }) => at === text.length;
      case "word":
        return ({ at, text }) =>
          (/\w/.test(text.charAt(at - 1)) !== /\w/.test(text.charAt(at))) !== node.negate;
      default: {
        const first = this.choice(node.alternatives, node.kind === "lookahead" ? 1 : -1, MATCHED);
        return (match) => {
          const { at } = match;
          const isFound = match.run(first);
          match.at = at;
          return isFound !== node.negate;
        };
      }
    }
  }

  #capture(group: AST.CapturingGroup, direction: Direction, next: Step): Step {
    const entered = this.#groups.get(group);
    if (entered === undefined) return this.choice(group.alternatives, direction, next);
    return mark(entered, this.choice(group.alternatives, direction, mark(entered + 1, next)));
  }

  #backreference(node: AST.Backreference, direction: Direction, next: Step): Step {
    // Groups in different alternatives may share a name.
    const candidates = [node.resolved].flat().map((group) => this.#groups.get(group) as number);
    return (match) => {
      const entered = candidates.find((register) => match.get(register + 1) >= 0);
      // A group that has matched nothing yet stands for the empty text.
      if (entered === undefined) return next;
      const { text, at } = match;
      const captured = text.substring(match.get(entered), match.get(entered + 1));
      takeSteps(captured.length);
      match.at += direction * captured.length;
      return text.substring(at, match.at) === captured && !match.isInsidePair(match.at) ? next : undefined;
    };
  }

  /** A greedy repeat of one character, which needs no more memory for a long text than for a short one. */
  #span({ min, max }: AST.Quantifier, atom: Atom, direction: Direction, next: Step): Step {
    const has = this.#membership(atom);
    const shortest = this.registers++;
    const proceed: Step = (match) => {
      if (match.at !== match.get(shortest)) match.otherwise(giveBack);
      return next;
    };
    const giveBack: Step = (match) => {
      match.move(-direction as Direction);
      return proceed;
    };
    return (match) => {
      let count = 0;
      let end = match.at;
      for (; ; count++) {
        if (count === min) match.set(shortest, end);
        if (count === max || !has(match.move(direction))) break;
        end = match.at;
      }
      takeSteps(count);
      match.at = end;
      return count < min ? undefined : proceed;
    };
  }

  #loop({ min, max, greedy, element, start, end }: AST.Quantifier, direction: Direction, next: Step): Step {
    const count = this.registers++;
    const began = this.registers++;
    const inner = [...this.#groups].filter(([group]) => group.start >= start && group.end <= end);
    const body = this.#element(element, direction, (match) => {
      // An optional round that matches nothing would repeat for ever.
      if (match.get(count) >= min && match.at === match.get(began)) return undefined;
      if (match.get(count) < min || max !== Number.POSITIVE_INFINITY) match.set(count, match.get(count) + 1);
      return decide;
    });
    const round: Step = (match) => {
      takeSteps(inner.length);
      for (const [, entered] of inner) match.set(entered + 1, -1);
      match.set(began, match.at);
      return body;
    };
    const optional = greedy ? either(round, next) : either(next, round);
    const decide: Step = (match) => {
      if (match.get(count) < min) return round;
      return match.get(count) < max ? optional : next;
    };
    return (match) => {
      match.set(count, 0);
      return decide;
    };
  }
}

function isAtom(node: AST.Element): node is Atom {
  return node.type.includes("Character");
}

function either(first: Step, second: Step): Step {
  return (match) => {
    match.otherwise(second);
    return first;
  };
}

/** Keeps the current place in a register. */
function mark(register: number, next: Step): Step {
  return (match) => {
    match.set(register, match.at);
    return next;
  };
}
