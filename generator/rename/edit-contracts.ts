import { posix } from "node:path";
import { pointerKeys } from "../../runtime/core/json.js";
import { formatPath, stepsOf } from "../../runtime/values/path.js";
import { referenceFrom, targetOf } from "../bump/restore.js";
import type { Project } from "../compile/project.js";
import { configFile } from "../config/config.js";
import { newestOf, type ToolContracts } from "../ir/contract.js";
import { parseSource } from "../schema/check-keyword.js";
import { type Move, movedPath } from "./moves.js";
import { YamlEdits } from "./yaml-edits.js";

/** The new text of each contract, shared schema and settings file that names the tool, by its present path. */
export function renameInContracts(project: Project, tool: ToolContracts, name: string): Map<string, string> {
  const { sources, files, config } = project;
  const edits = new Map<string, YamlEdits>();
  const edit = (file: string): YamlEdits => {
    if (!edits.has(file)) edits.set(file, new YamlEdits(sources.open(file).text));
    return edits.get(file) as YamlEdits;
  };
  const isWritten = (file: string, pointer: string): boolean =>
    sources.open(file).valueAt(pointer) !== undefined;

  for (const { file, policy } of tool.versions) {
    edit(file).set(["name"], name);
    // An MCP server's name for the tool defaults to the contract's, and does not change with it.
    if (policy.backend?.tool !== undefined && !isWritten(file, "/backend/tool"))
      edit(file).add(["backend"], "tool", tool.name);
  }
  const { file: newest, formerly = [] } = newestOf(tool);
  if (!isWritten(newest, "/formerly")) edit(newest).add([], "formerly", [tool.name]);
  else if (!formerly.includes(tool.name)) edit(newest).append(["formerly"], tool.name);

  const renameSource = (text: string): string =>
    parseSource(text)?.tool === tool.name ? formatPath([{ key: name }, ...stepsOf(text).slice(1)]) : text;
  for (const { file, references, mentions } of files) {
    const own = mentions.filter((mention) => mention.tool === tool.name);
    for (const { role, at } of own) if (role !== "x-from") edit(at.file).set(pointerKeys(at.pointer), name);
    // Schemas are merged, so a field's origin need not be where its `x-from` is written.
    if (own.some(({ role }) => role === "x-from"))
      for (const holder of [file, ...references]) edit(holder).setUnder("x-from", renameSource);
  }
  for (const [set, members] of Object.entries(config.lint.sets ?? {})) {
    if (members.includes(tool.name))
      edit(configFile(sources)).set(["lint", "sets", set, members.indexOf(tool.name)], name);
  }
  return new Map([...edits].map(([file, edited]) => [file, String(edited)]));
}

/** `texts`, with each `$ref` and each path in the settings following the files that move. */
export function followMoves(
  { sources, files, config }: Project,
  texts: ReadonlyMap<string, string>,
  moves: readonly Move[],
): Map<string, string> {
  const followed = new Map(texts);
  const open = (file: string): YamlEdits => new YamlEdits(texts.get(file) ?? sources.open(file).text);
  const affected = files
    .map(({ file, references }) => [file, ...references])
    .filter((paths) => paths.some((path) => movedPath(path, moves) !== path));
  for (const file of new Set(affected.flat())) {
    const place = movedPath(file, moves);
    const redirect = (written: string): string => {
      const target = movedPath(targetOf(file, written), moves);
      return targetOf(place, written) === target ? written : referenceFrom(place, target);
    };
    followed.set(file, String(open(file).setUnder("$ref", (text) => text.replace(/^[^#]+/, redirect))));
  }
  if (config.lint.overrides) {
    const file = configFile(sources);
    const follow = (written: string): string => {
      const moved = movedPath(posix.normalize(written), moves);
      return moved === posix.normalize(written) ? written : moved;
    };
    followed.set(file, String(open(file).setUnder("paths", follow)));
  }
  return followed;
}
