import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { compilePattern } from "./pattern.js";
import type { Random } from "./random.js";

const ASCII = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const BEYOND_ASCII = [..."\t\néÉßжЖ中あ한עم٣😀"];
const trees = new Map<string, AST.Pattern>();
const choices = new WeakMap<AST.Node, string[]>();

/**
 * A text that is likely to match: assertions are not heeded, so test it. An open-ended repetition runs
 * between `stretch / 2` and `stretch` times more than it must.
 */
export function samplePattern(source: string, random: Random, stretch: number): string {
  const { unicode } = compilePattern(source);
  const tree = trees.get(source) ?? new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  trees.set(source, tree);
  const captured = new Map<AST.Node, string>();

  const write = (node: AST.Node, room: number): string => {
    switch (node.type) {
      case "Pattern":
      case "Group":
      case "CapturingGroup": {
        const text = random
          .pick(node.alternatives)
          .elements.map((element) => write(element, room))
          .join("");
        captured.set(node, text);
        return text;
      }
      case "Quantifier": {
        const most = Math.min(node.max, node.min + room);
        const times = random.integer(room > 8 ? Math.min(most, node.min + (room >> 1)) : node.min, most);
        // Repetitions inside a long one stay short, or the lengths would multiply.
        return Array.from({ length: times }, () =>
          write(node.element, times > 1 ? Math.min(room, 2) : room),
        ).join("");
      }
      case "Character":
        return String.fromCodePoint(node.value);
      case "CharacterClass":
      case "CharacterSet":
        return random.pick(charactersOf(node, unicode)) ?? "";
      case "Backreference":
        return captured.get([node.resolved].flat()[0] as AST.Node) ?? "";
      default:
        return "";
    }
  };
  return write(tree, stretch);
}

function charactersOf(node: AST.CharacterClass | AST.CharacterSet, unicode: boolean): string[] {
  let found = choices.get(node);
  if (!found) {
    const member = new RegExp(`^${node.raw}$`, unicode ? "u" : "");
    const named = (node.type === "CharacterClass" ? node.elements : []).flatMap((element) => {
      if (element.type === "CharacterClassRange") return [element.min.value, element.max.value];
      return element.type === "Character" ? [element.value] : [];
    });
    const candidates = new Set([...ASCII, ...named.map((code) => String.fromCodePoint(code))]);
    found = [...candidates].filter((character) => member.test(character));
    if (found.length === 0) found = BEYOND_ASCII.filter((character) => member.test(character));
    choices.set(node, found);
  }
  return found;
}
