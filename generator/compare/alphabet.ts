import { type AST, visitRegExpAST } from "@eslint-community/regexpp";

/** A part of a pattern that takes one character. */
export interface CharacterTest {
  passes(character: string): boolean;
  /** Among these are all the code points at which its answer changes. */
  edges: number[];
}

type CharacterNode = AST.Character | AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass;

const LAST_CODE_POINT = 0x10ffff;
/** In the order that reads best in a witness. */
const PRINTABLE =
  "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.,:;/!?#$%&'()*+<=>@[]^`{|}~ \"\\";
/** Where `\s` and `.` change their answer beyond the printable ASCII, and where surrogates start and end. */
const FIXED_EDGES = [
  0xe9, 0x1f600, 0xa, 0x9, 0xb, 0xd, 0xe, 0x0, 0x7f, 0xa0, 0xa1, 0x1680, 0x1681, 0x2000, 0x200b, 0x2028,
  0x202a, 0x202f, 0x2030, 0x205f, 0x2060, 0x3000, 0x3001, 0xfeff, 0xff00, 0xe000, 0x10000, 0xd800,
];

const tests = new Map<string, CharacterTest>();

export function characterTest(node: CharacterNode, unicode: boolean): CharacterTest {
  const source = node.type === "Character" ? String(node.value) : `^${node.raw}$`;
  let test = tests.get(`${unicode} ${source}`);
  if (!test) {
    const expression = new RegExp(source, unicode ? "u" : "");
    const passes = (character: string): boolean =>
      node.type === "Character" ? character.codePointAt(0) === node.value : expression.test(character);
    const edges: number[] = [];
    visitRegExpAST(node, { onCharacterEnter: ({ value }) => edges.push(value, value + 1) });
    test = { passes, edges: unicode && /\\p\{/i.test(node.raw) ? scanForEdges(passes) : edges };
    tests.set(`${unicode} ${source}`, test);
  }
  return test;
}

/** Those inside lookarounds too: they say which characters are worth trying. */
export function characterTests(tree: AST.Pattern, unicode: boolean): CharacterTest[] {
  const found = new Set<CharacterTest>();
  const add = (node: CharacterNode): void => {
    if (node.parent.type === "Alternative" || node.parent.type === "Quantifier")
      found.add(characterTest(node, unicode));
  };
  visitRegExpAST(tree, { onCharacterEnter: add, onCharacterClassEnter: add, onCharacterSetEnter: add });
  return [...found];
}

/** Only the engine knows the members of a Unicode property. */
function scanForEdges(passes: CharacterTest["passes"]): number[] {
  const edges: number[] = [];
  for (let code = 0; code <= LAST_CODE_POINT; code++) {
    if (passes(String.fromCodePoint(code)) === (edges.length % 2 === 0)) edges.push(code);
  }
  return edges;
}

/** One character for each group that the patterns cannot tell apart. Those of `apart` each stand alone. */
export function alphabetOf(
  patterns: readonly { tests: CharacterTest[]; unicode: boolean }[],
  apart: ReadonlySet<string>,
): string[] {
  const all = patterns.flatMap(({ tests }) => tests);
  const countsUnits = patterns.some(({ unicode }) => !unicode);
  const codes = [
    ...FIXED_EDGES,
    ...all.flatMap(({ edges }) => edges),
    ...[...apart].flatMap((character) => [0, 1].map((step) => (character.codePointAt(0) as number) + step)),
  ].filter((code) => code <= LAST_CODE_POINT);
  const groups = new Map<string, string>();
  for (const character of new Set([...PRINTABLE, ...codes.map((code) => String.fromCodePoint(code))])) {
    const group = apart.has(character)
      ? `=${character}`
      : `${countsUnits && character.length}${all.map(({ passes }) => Number(passes(character))).join("")}`;
    if (!groups.has(group)) groups.set(group, character);
  }
  return [...groups.values()];
}
