import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import type { Document, Node, Pair, Scalar, YAMLMap } from "yaml";
import { pointerKeys } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import type { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import { groupBy } from "../words/words.js";
import type { FileChange } from "../write/change.js";
import type { Fix } from "./model.js";
import type { Hit } from "./rule.js";
import { loadYaml } from "./yaml.js";

/** Replaces one stretch of a file's text. All else stays as it is, byte for byte. */
interface Edit {
  start: number;
  end: number;
  text: string;
}

const PROSE =
  /\/description$|^\/(?:purpose|doesNotReturn|(?:useWhen|notFor)\/\d+(?:\/case)?|errors\/\w+\/(?:message|repair))$/;

/** Whichever rule proposes it, a fix is made only if every valid call is still sent, run and answered as before. */
export function isSafe({ fix, tool: { contract } }: Hit): boolean {
  if (!fix) return false;
  if ("quote" in fix) return PROSE.test(fix.quote.pointer);
  // A marked output is masked when it is replayed, and a shared schema may be one. A header cannot be marked.
  let hasHeader = false;
  forEachSchema(contract.input, (schema) => (hasHeader ||= schema.header !== undefined));
  const isOwnInput = fix.in.file === contract.file && fix.in.pointer.startsWith("/input/properties/");
  return fix.set === "x-sensitive" && isOwnInput && !hasHeader;
}

/** The files as they would be after these fixes, and how many places change. */
export function planFixes(fixes: readonly Fix[], sources: Sources): { changes: FileChange[]; fixed: number } {
  const changes: FileChange[] = [];
  let fixed = 0;
  for (const [file, own] of groupBy(fixes, (fix) => placeOf(fix).file)) {
    const source = sources.open(file);
    const document = loadYaml().parseDocument(source.text, { stringKeys: true });
    if (document.errors.length > 0) continue;
    const distinct = new Map(
      own.flatMap((fix) => editFor(fix, document, source) ?? []).map((edit) => [JSON.stringify(edit), edit]),
    );
    if (distinct.size === 0) continue;
    let after = "";
    let done = 0;
    for (const { start, end, text } of [...distinct.values()].sort((a, b) => a.start - b.start)) {
      after += source.text.slice(done, start) + text;
      done = end;
    }
    const before = readFileSync(resolve(sources.root, file), "utf8");
    const mark = before.startsWith("\ufeff") ? "\ufeff" : "";
    const { dir, base } = posix.parse(file);
    changes.push({ folder: dir, path: base, before, after: mark + after + source.text.slice(done) });
    fixed += distinct.size;
  }
  return { changes, fixed };
}

function placeOf(fix: Fix): Origin {
  return "quote" in fix ? fix.quote : fix.in;
}

function editFor(fix: Fix, document: Document, source: SourceFile): Edit | undefined {
  const { isMap, isScalar } = loadYaml();
  const node = unsharedNode(document, placeOf(fix));
  if ("quote" in fix) {
    if (!isScalar(node) || !node.range) return undefined;
    const [start, end] = node.range;
    const rest = /[^\r\n]*/y;
    rest.lastIndex = end;
    const lost = rest.exec(source.text)?.[0].trimEnd() ?? "";
    return { start, end: end + lost.length, text: JSON.stringify(`${node.value}${lost}`) };
  }
  return isMap(node) ? addKey(node, fix.set, "true", source) : undefined;
}

/** Nothing under an anchor is edited, since its aliases would change too. */
function unsharedNode(document: Document, { pointer }: Origin): Node | undefined {
  const keys = pointerKeys(pointer);
  const way = keys.map((_, index) => document.getIn(keys.slice(0, index + 1), true) as Node | undefined);
  if (way.some((node) => !node || node.anchor)) return undefined;
  return way.at(-1) ?? document.contents ?? undefined;
}

/** A new key goes before `description`, or else before the last key, laid out as that one is. */
function addKey(map: YAMLMap, name: string, value: string, { text }: SourceFile): Edit | undefined {
  const pairs = map.items as Pair<Scalar, Node | null>[];
  if (map.has(name)) return undefined;
  const { key, value: held } = pairs.find(({ key }) => key.value === "description") ?? pairs.at(-1) ?? {};
  if (!key?.range) return undefined;
  const [start, end] = key.range;
  const lineStart = text.lastIndexOf("\n", start) + 1;
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const space = map.flow && held?.range?.[0] === end + 1 ? "" : " ";
  const isInline = map.flow && /\S/.test(text.slice(lineStart, start));
  const gap = isInline ? space : newLine + text.slice(lineStart, start).replace(/\S/g, " ");
  const written = key.type === "QUOTE_DOUBLE" ? JSON.stringify(name) : name;
  return { start, end: start, text: `${written}:${space}${value}${map.flow ? "," : ""}${gap}` };
}
