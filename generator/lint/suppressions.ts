import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import { misnamedRule, type Rulebook } from "./rulebook.js";
import { loadYaml } from "./yaml.js";

const MARK = "toolc-ignore";
const DIRECTIVE = /^#\s*toolc-ignore(-file)?(?![\w-])\s*([^:]*?)\s*(?:(?::|\s--)\s*(.*))?$/;

interface Suppression {
  rule: string;
  offset: number;
  firstLine: number;
  lastLine: number;
  used: boolean;
}

/** The `# toolc-ignore rule: reason` comments of a project's files. */
export class Suppressions {
  readonly #files = new Map<string, { suppressions: Suppression[]; faults: Finding[] }>();

  constructor(sources: Sources, rules: Rulebook) {
    for (const file of sources.filesRead().filter((file) => /\.ya?ml$/i.test(file))) {
      const source = sources.open(file);
      if (source.text.includes(MARK)) this.#files.set(file, readDirectives(source, rules));
    }
  }

  covers(rule: string, file: string, line: number): boolean {
    const covering = (this.#files.get(file)?.suppressions ?? []).filter(
      (one) => one.rule === rule && one.firstLine <= line && line <= one.lastLine,
    );
    for (const suppression of covering) suppression.used = true;
    return covering.length > 0;
  }

  /** Comments that are malformed, and those that suppressed nothing where the rule was run. */
  faults(selects: (file: string) => boolean, wasRun: (rule: string, file: string) => boolean): Finding[] {
    return [...this.#files]
      .filter(([file]) => selects(file))
      .flatMap(([file, { suppressions, faults }]) => [
        ...faults,
        ...suppressions
          .filter(({ used, rule }) => !used && wasRun(rule, file))
          .map(({ rule, offset }) => {
            const remedy = "Remove it, or move it to the line of the finding or the line above.";
            const message = `This comment suppresses no finding of ${rule}.`;
            return { ...warning("unused-suppression", placeIn(file), message, remedy), offset };
          }),
      ]);
  }
}

function readDirectives(
  source: SourceFile,
  rules: Rulebook,
): { suppressions: Suppression[]; faults: Finding[] } {
  const suppressions: Suppression[] = [];
  const faults: Finding[] = [];
  const at = placeIn(source.file);
  const lines = source.text.split(/\r\n?|\n/);
  for (const { text, offset } of commentsOf(source.text).filter(({ text }) =>
    /^#\s*toolc-ignore/.test(text),
  )) {
    const [, wholeFile, names = "", reason] = DIRECTIVE.exec(text.trimEnd()) ?? [];
    if (!names || !reason) {
      const message = `This comment ${names ? "gives no reason" : "names no rule"}, so it suppresses nothing.`;
      const remedy = `Write \`# ${MARK} ${/^[\w/-]+/.exec(names)?.[0] ?? "<rule>"}: <why it does not apply here>\`.`;
      faults.push({ ...error("invalid-suppression", at, message, remedy), offset });
      continue;
    }
    const [firstLine, lastLine] = wholeFile
      ? [1, lines.length]
      : blockAt(lines, source.positionAt(offset).line);
    for (const rule of names.split(/[\s,]+/).filter(Boolean)) {
      if (rules.has(rule)) suppressions.push({ rule, offset, firstLine, lastLine, used: false });
      else faults.push({ ...misnamedRule(rule, at, rules), offset: offset + text.indexOf(rule) });
    }
  }
  return { suppressions, faults };
}

/** Only a lexer can tell a comment from a `#` inside quoted or block text. */
function commentsOf(text: string): { text: string; offset: number }[] {
  const { Lexer, CST } = loadYaml();
  const comments: { text: string; offset: number }[] = [];
  let offset = 0;
  let previous = "";
  for (const token of new Lexer().lex(text.replace(/\r(?!\n)/g, "\n"))) {
    if (previous !== CST.SCALAR && token.startsWith("#")) comments.push({ text: token, offset });
    if (![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(token)) offset += token.length;
    previous = token;
  }
  return comments;
}

/** The first line with content from this one on, and the last of those that belong to it. */
function blockAt(lines: readonly string[], line: number): [first: number, last: number] {
  const indentOf = (index: number): number => (lines[index] as string).search(/(?<=^\s*)[^\s#]/);
  let first = line - 1;
  while (first < lines.length - 1 && indentOf(first) < 0) first++;
  const isItem = (index: number): boolean => /^\s*- /.test(lines[index] as string);
  // The items of a list may stand at the indent of its key.
  const belongs = (index: number): boolean =>
    indentOf(index) < 0 ||
    indentOf(index) > indentOf(first) ||
    (indentOf(index) === indentOf(first) && isItem(index) && !isItem(first));
  let end = first + 1;
  while (end < lines.length && belongs(end)) end++;
  return [first + 1, end];
}
