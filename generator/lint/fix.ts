import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Document, Node, Pair, Scalar, YAMLMap } from "yaml";
import { childOf, type Json, type JsonObject, pointerKeys } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import { groupBy } from "../words/words.js";
import type { FileChange } from "../write/change.js";
import type { Fix } from "./model.js";
import { type Hit, onceFor } from "./rule.js";
import { loadYaml } from "./yaml.js";

/** Replaces one stretch of a file's text. All else stays as it is, byte for byte. */
interface Edit {
  start: number;
  end: number;
  text: string;
  /** The one change to the file's data that it stands for. */
  sets: { keys: string[]; value: Json };
}

const PROSE =
  /\/description$|^\/(?:purpose|doesNotReturn|(?:useWhen|notFor)\/\d+(?:\/case)?|errors\/\w+\/(?:message|repair))$/;
const IN_VALUE = /(?<!\/properties)\/(?:default|const|enum|examples)\//;

/** The files as they would be after the safe ones of these fixes, and how many places change. */
export function planFixes(hits: readonly Hit[], sources: Sources): { changes: FileChange[]; fixed: number } {
  const fixes = hits.filter((hit) => isSafe(hit, sources)).map(({ fix }) => fix as Fix);
  const changes: FileChange[] = [];
  let fixed = 0;
  for (const [file, own] of groupBy(fixes, (fix) => placeOf(fix).file)) {
    const source = sources.open(file);
    const document = loadYaml().parseDocument(source.text, { stringKeys: true });
    if (document.errors.length > 0) continue;
    const byStart = new Map(
      own.flatMap((fix) => editFor(fix, document, source.text) ?? []).map((edit) => [edit.start, edit]),
    );
    const edited = byStart.size > 0 && applyEdits(source, [...byStart.values()]);
    if (!edited) continue;
    const before = readFileSync(resolve(sources.root, file), "utf8");
    const mark = before.startsWith("\ufeff") ? "\ufeff" : "";
    const { dir, base } = posix.parse(file);
    changes.push({ folder: dir, path: base, before, after: mark + edited });
    fixed += byStart.size;
  }
  return { changes, fixed };
}

/** Whichever rule proposes it, a fix is made only if every valid call is still sent, run and answered as before. */
function isSafe({ fix, tool: { contract } }: Hit, sources: Sources): boolean {
  if (!fix) return false;
  const { file, pointer } = placeOf(fix);
  if ("quote" in fix) return PROSE.test(pointer) && !IN_VALUE.test(pointer);
  // A marked output is masked when it is replayed, and a shared schema may be one.
  const isShared = referredInputs(sources).some((target) => `${pointer}/`.startsWith(`${target}/`));
  const isOwnInput = file === contract.file && pointer.startsWith("/input/properties/") && !isShared;
  // A header cannot be marked, and an approver would no longer see the value.
  let hasHeader = false;
  forEachSchema(contract.input, (schema) => (hasHeader ||= schema.header !== undefined));
  return fix.set === "x-sensitive" && isOwnInput && !hasHeader && contract.policy.approval === "none";
}

/** The pointers of all references to an input or a part of one, in whichever file. */
const referredInputs = onceFor((sources: Sources): string[] => [
  ...new Set(
    sources.filesRead().flatMap((file) => sources.open(file).text.match(/(?<=#)\/input[^\s'",}]*/g) ?? []),
  ),
]);

/** The new text, unless it reads as anything but the old data with just these changes. */
function applyEdits({ file, text, parsed }: SourceFile, edits: Edit[]): string | undefined {
  // Unlike `structuredClone`, this parts an alias from its anchor.
  const expected: Json = JSON.parse(JSON.stringify(parsed.value));
  let edited = "";
  let done = 0;
  for (const { start, end, text: written, sets } of edits.sort((a, b) => a.start - b.start)) {
    edited += text.slice(done, start) + written;
    done = end;
    const holder = sets.keys.slice(0, -1).reduce<Json | undefined>(childOf, expected) as JsonObject;
    holder[sets.keys.at(-1) as string] = sets.value;
  }
  edited += text.slice(done);
  const { value = null } = new SourceFile(file, edited).parsed;
  return isDeepStrictEqual(JSON.parse(JSON.stringify(value)), expected) ? edited : undefined;
}

function placeOf(fix: Fix): Origin {
  return "quote" in fix ? fix.quote : fix.in;
}

function editFor(fix: Fix, document: Document, text: string): Edit | undefined {
  const { isCollection, isMap, isScalar } = loadYaml();
  const keys = pointerKeys(placeOf(fix).pointer);
  const way = keys.map((_, index) => document.getIn(keys.slice(0, index + 1), true) as Node | undefined);
  // The aliases of an anchor would change too.
  if (way.some((node) => !node || node.anchor)) return undefined;
  const node = way.at(-1);
  if ("set" in fix) return isMap(node) ? addKey(node, keys, fix.set, text) : undefined;
  // Between braces, what follows the `#` may be other keys.
  const isInFlow = [document.contents, ...way].some((one) => isCollection(one) && one.flow);
  if (!isScalar(node) || node.type !== "PLAIN" || !node.range || isInFlow) return undefined;
  const [start, end] = node.range;
  const rest = /(?:(?![ \t]+#\s*toolc-ignore)[^\r\n])*/y;
  rest.lastIndex = end;
  const lost = rest.exec(text)?.[0].trimEnd();
  if (!lost) return undefined;
  const value = `${node.value}${lost}`;
  return { start, end: end + lost.length, text: JSON.stringify(value), sets: { keys, value } };
}

/** A key that is `true` goes before `description`, or else before the last key, laid out as that one is. */
function addKey(map: YAMLMap, keys: string[], name: string, text: string): Edit | undefined {
  const pairs = map.items as Pair<Scalar, Node | null>[];
  const { key, value } = pairs.find(({ key }) => key.value === "description") ?? pairs.at(-1) ?? {};
  if (map.has(name) || !key?.range) return undefined;
  const [keyStart, keyEnd] = key.range;
  const space = map.flow && value?.range?.[0] === keyEnd + 1 ? "" : " ";
  const pair = `${key.type === "QUOTE_DOUBLE" ? JSON.stringify(name) : name}:${space}true${map.flow ? "," : ""}`;
  const sets = { keys: [...keys, name], value: true };
  const lineBefore = (offset: number): number => text.lastIndexOf("\n", offset - 2) + 1;
  let start = lineBefore(keyStart + 1);
  const lead = text.slice(start, keyStart);
  if (map.flow && lead.trim()) return { start: keyStart, end: keyStart, text: pair + space, sets };
  const indent = /^ */.exec(lead)?.[0];
  // A comment stays with the key that it stands above.
  while (start > 0 && text.startsWith(`${indent}#`, lineBefore(start))) start = lineBefore(start);
  return { start, end: start, text: `${indent}${pair}${text[start - 2] === "\r" ? "\r\n" : "\n"}`, sets };
}
