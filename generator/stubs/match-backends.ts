import { Node, type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph";
import type { ToolSummary } from "../emit/summary.js";
import { type Insertion, insertMembers, withInsertions } from "./add-entries.js";
import { type ExecutorFolder, type ExecutorUpdate, unfilledMessage } from "./folder.js";
import { findRegistry, heldBy, objectBehind } from "./registry.js";
import { keyOf, ParsedFiles, pathOf } from "./syntax.js";

/**
 * An executor's `run` goes before the backend. So a stub's, which only throws, is taken out when its tool gains
 * a backend, and one is put in when the tool loses it.
 */
export function matchBackends(
  folder: ExecutorFolder,
  tools: ToolSummary[],
  earlier: ExecutorUpdate,
): ExecutorUpdate {
  const files = new ParsedFiles(folder, new Map([...folder.files, ...earlier.texts]));
  const entries = findRegistry(files)?.entries;
  const edits = new Map<SourceFile, Insertion[]>();
  const reports = [...earlier.reports];
  for (const tool of tools) {
    const executor = objectBehind(files, heldBy(entries?.get(tool.name)));
    const editable = executor && files.isEditable(executor.getSourceFile()) ? executor : undefined;
    const changes = editable ? (tool.backend ? removeRun : addRun)(tool, editable) : [];
    if (editable && changes.length > 0) {
      const file = editable.getSourceFile();
      edits.set(file, [...(edits.get(file) ?? []), ...changes]);
    } else if (tool.backend) {
      const statement = {
        code: "stub-hides-backend",
        message: `"${tool.name}" has a backend, but its executor's \`run\` goes first, and still throws as a stub does.`,
        remedy: "Remove that `run`, or finish it.",
      };
      const thrown = [...files.texts]
        .filter(([, text]) => text.includes(unfilledMessage(tool).slice(1, -1)))
        .flatMap(([path]) => files.get(path).getDescendantsOfKind(SyntaxKind.ThrowStatement))
        .filter((one) => isUnfilled(tool, one));
      reports.push(...thrown.map((one) => files.warn(one, statement)));
    }
  }
  const edited = [...edits].map(([file, all]) => [pathOf(file), withInsertions(files, file, all)] as const);
  return { texts: new Map([...earlier.texts, ...edited]), reports };
}

function isUnfilled(tool: ToolSummary, statement: Node): boolean {
  return Node.isThrowStatement(statement) && statement.getText().includes(unfilledMessage(tool).slice(1, -1));
}

function addRun(tool: ToolSummary, executor: ObjectLiteralExpression): Insertion[] {
  // A member without a key is a spread, which may bring a `run`.
  if (executor.getProperties().some((member) => (keyOf(member) ?? "run") === "run")) return [];
  return insertMembers(executor, [
    `async run(_input, _ctx) {\n  throw new Error(${unfilledMessage(tool)});\n}`,
  ]);
}

/** Only where the user has added nothing to it, not even a comment. */
function removeRun(tool: ToolSummary, executor: ObjectLiteralExpression): Insertion[] {
  const run = executor.getProperty("run");
  if (!Node.isMethodDeclaration(run)) return [];
  const [first, ...others] = run.getStatements();
  const rest = run.getFullText().replace(unfilledMessage(tool).slice(1, -1), "");
  if (!first || others.length > 0 || !isUnfilled(tool, first) || /\/[/*]/.test(rest)) return [];

  const uses = executor
    .getSourceFile()
    .getDescendantsOfKind(SyntaxKind.Identifier)
    .filter(
      (name) =>
        name.getText() === `${tool.names.type}Context` && name.getAncestors().every((one) => one !== run),
    );
  const unusedImport = uses.length === 1 ? uses[0]?.getParentIfKind(SyntaxKind.ImportSpecifier) : undefined;
  return [run, ...(unusedImport ? [unusedImport] : [])].map((node) => {
    const end = (node.getNextSiblingIfKind(SyntaxKind.CommaToken) ?? node).getEnd();
    return { at: node.getFullStart(), text: "", end };
  });
}
