import { Node } from "ts-morph";
import { isObject, type Json, type Place } from "../../runtime/core/json.js";
import type { Project } from "../compile/project.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { placeIn, warning } from "../diagnostics/finding.js";
import { mentionsIn } from "../stubs/folder.js";
import type { ParsedFiles } from "../stubs/syntax.js";

// The places where the old name may mean the tool, or may not. They are the user's to decide.

const CODE = "old-name-left";
/** These keys hold names that are meant to stay, or data. */
const PASSED_OVER = new Set(["name", "formerly", "backend", "$ref", "required", "enum", "tags", "changes"]);

/** Strings and keys in the application's code. */
export function leftInCode(files: ParsedFiles, old: string, name: string): Diagnostic[] {
  const statement = {
    code: CODE,
    message: `This still says ${old}.`,
    remedy: `If it means the tool, write ${name}. \`authorize\`, results and events get only the new name; check \`tools\`, \`policy\`, \`choices\` and \`known\` too.`,
  };
  const isLeft = (node: Node): boolean => {
    const parent = node.getParent();
    if (Node.isIdentifier(node)) {
      const isKey =
        Node.isPropertyNamed(parent) ||
        Node.isShorthandPropertyAssignment(parent) ||
        Node.isPropertyAccessExpression(parent);
      if (node.getText() !== old) return false;
      if (Node.isBindingElement(parent))
        return (
          Node.isObjectBindingPattern(parent.getParent()) && (parent.getPropertyNameNode() ?? node) === node
        );
      return isKey && parent.getNameNode() === node;
    }
    if (!Node.isLiteralLike(node) || /^\.\.?\//.test(node.getLiteralText())) return false;
    return node.getLiteralText().includes(old) && mentionsIn(node.getLiteralText())(old);
  };
  return [...files.texts]
    .filter(([, text]) => text.includes(old))
    .flatMap(([path]) => files.get(path).getDescendants().filter(isLeft))
    .map((node) => files.warn(node, statement));
}

/** The places that were to be edited, in files that an edit could damage. */
export function leftUnedited(files: ParsedFiles, places: readonly Node[], name: string): Diagnostic[] {
  const statement = {
    code: CODE,
    message: "This was not renamed, since its file has a syntax error or is not UTF-8.",
    remedy: `Write it for ${name}.`,
  };
  return places.map((node) => files.warn(node, statement));
}

/** Text that a model reads, such as a `repair` that says which tool to call. */
export function leftInContracts({ files, sources }: Project, old: string, name: string): Finding[] {
  const search = (value: Json | undefined, place: Place): Place[] => {
    if (typeof value === "string") return value.includes(old) && mentionsIn(value)(old) ? [place] : [];
    const entries = isObject(value)
      ? Object.entries(value)
      : Array.isArray(value)
        ? [...value.entries()]
        : [];
    return entries.flatMap(([key, part]) => {
      const isField = place.at(-1) === "properties";
      return !isField && PASSED_OVER.has(String(key)) ? [] : search(part, [...place, key]);
    });
  };
  return [...new Set(files.flatMap(({ file, references }) => [file, ...references]))]
    .filter((file) => sources.open(file).text.includes(old))
    .flatMap((file) =>
      search(sources.open(file).parsed.value, []).map((place) =>
        warning(
          CODE,
          placeIn(file, ...place),
          `This still says ${old}.`,
          `If it means the tool, write ${name}.`,
        ),
      ),
    );
}
