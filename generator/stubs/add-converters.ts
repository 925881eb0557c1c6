import { type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph";
import type { ConverterName } from "../../runtime/core/executor.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { placeIn, warning } from "../diagnostics/finding.js";
import type { ToolSummary } from "../emit/summary.js";
import { propertyKey, stringLiteral } from "../print/literal.js";
import { type Insertion, insertMembers, withInsertions } from "./add-entries.js";
import { type ExecutorFolder, type ExecutorUpdate, FUNCTIONS } from "./folder.js";
import { findRegistry, heldBy, objectBehind } from "./registry.js";
import { mentionsConverter } from "./screen.js";
import { keyOf, ParsedFiles, pathOf, toolTypeOf } from "./syntax.js";

/** Gives each executor a stub for every `convert` step that it has no function for. */
export function addConverters(
  folder: ExecutorFolder,
  tools: ToolSummary[],
  earlier: ExecutorUpdate,
): ExecutorUpdate {
  const files = new ParsedFiles(folder, new Map([...folder.files, ...earlier.texts]));
  const entries = findRegistry(files)?.entries;
  const insertions = new Map<SourceFile, Insertion[]>();
  const reports = [...earlier.reports];

  /** Answers the functions that it could neither find nor add. */
  const complete = (
    tool: ToolSummary,
    object: ObjectLiteralExpression | undefined,
    names: ConverterName[],
    level: number,
  ): ConverterName[] => {
    if (!object || !files.isEditable(object.getSourceFile())) return names;
    const members = new Map(object.getProperties().map((member) => [keyOf(member), member]));
    const groups = [...groupsOf(names, level)];
    const absent = groups.filter(([key]) => !members.has(key)).flatMap(([, group]) => group);
    const unknown = groups.flatMap(([key, group]) =>
      members.has(key) && level < 2
        ? complete(tool, objectBehind(files, heldBy(members.get(key))), group, level + 1)
        : [],
    );
    // A stub must not hide a function that is spread in.
    if (members.has(undefined)) return [...unknown, ...absent];
    if (absent.length > 0) {
      const file = object.getSourceFile();
      insertions.set(file, [
        ...(insertions.get(file) ?? []),
        ...insertMembers(object, stubsOf(tool, absent, level)),
      ]);
    }
    return unknown;
  };

  for (const tool of tools) {
    const executor = objectBehind(files, heldBy(entries?.get(tool.name))) ?? typedExecutor(files, tool);
    for (const name of complete(tool, executor, tool.converters, 0)) {
      if (![...files.texts.values()].some((text) => mentionsConverter(text, name)))
        reports.push(notAdded(tool, name));
    }
  }
  const edited = [...insertions].map(
    ([file, added]) => [pathOf(file), withInsertions(files, file, added)] as const,
  );
  return { texts: new Map([...earlier.texts, ...edited]), reports };
}

/** The object with an executor's function inside something that is given the tool's executor type. */
function typedExecutor(files: ParsedFiles, { names }: ToolSummary): ObjectLiteralExpression | undefined {
  return files
    .where(new RegExp(`${names.type}Executor`))
    .flatMap((file) => file.getDescendantsOfKind(SyntaxKind.ObjectLiteralExpression))
    .find(
      (object) =>
        object.getProperties().some((member) => FUNCTIONS.test(keyOf(member) ?? "")) &&
        object.getAncestors().some((ancestor) => toolTypeOf(ancestor) === names.type),
    );
}

function groupsOf(names: ConverterName[], level: number): Map<string, ConverterName[]> {
  const keys = new Set(names.map((name) => name[level] as string));
  return new Map([...keys].map((key) => [key, names.filter((name) => name[level] === key)]));
}

function stubsOf(tool: ToolSummary, names: ConverterName[], level: number): string[] {
  return [...groupsOf(names, level)].map(([key, group]) => {
    if (level === 2) {
      const unfilled = stringLiteral(`${group[0]?.join(".")} of ${tool.name} has not been written yet.`);
      return `${propertyKey(key)}(_value) {\n  throw new Error(${unfilled});\n}`;
    }
    const members = stubsOf(tool, group, level + 1).map((member) => `${member},`);
    return `${key}: {\n${members.join("\n").replace(/^/gm, "  ")}\n}`;
  });
}

function notAdded(tool: ToolSummary, [group, version, field]: ConverterName): Finding {
  return warning(
    "converter-not-added",
    placeIn(tool.file, "name"),
    `A \`convert\` step needs a function on the executor of "${tool.name}", and toolc cannot tell how to add one.`,
    `Add \`${group}: { ${version}: { ${propertyKey(field)}(value) { ... } } }\` beside its \`run\`.`,
  );
}
