import { posix } from "node:path";
import renderWrapped from "../../../templates/executor-wrapped.ts.hbs";
import { namesOf } from "../../emit/names.js";
import { specifierOf } from "../../emit/specifier.js";
import { propertyKey, stringLiteral } from "../../print/literal.js";
import { type ExecutorPlace, INDEX_FILE } from "../../stubs/folder.js";
import { generatedSpecifier } from "../../stubs/render.js";
import type { InspectedTool } from "./inspection.js";

const WRAPPERS = { ai: "fromAiTool", langchain: "fromLangChainTool", agents: "fromAgentsTool" };

/** The executor that calls a tool of `module`, which is a path from the project's root. */
export function renderWrapper(
  folder: ExecutorPlace,
  module: string,
  { name, framework, access: [exported, ...steps], packages = {} }: InspectedTool,
): string {
  const { type, variable } = namesOf(name);
  // The executor's name is the user's, and may be any of those that this file imports.
  const local = (wanted: string): string => (wanted === variable ? `${wanted}_` : wanted);
  const aliased = (wanted: string, separator: string): string =>
    wanted === variable ? `${wanted}${separator}${local(wanted)}` : wanted;

  const root = local(steps.length > 0 ? "tools" : "original");
  // Brackets and `?.` suit a record of any type, under the strictest options.
  const tool = steps.reduce<string>((holder, step, index) => {
    if (typeof step !== "string") return `${local("toolNamed")}(${holder}, ${stringLiteral(step.named)})`;
    return `${holder}${index > 0 ? "?." : ""}[${stringLiteral(step)}]`;
  }, root);
  const given = Object.keys(packages).map((key) => aliased(key, ": "));
  const helpers = [
    WRAPPERS[framework],
    ...(steps.some((step) => typeof step !== "string") ? ["toolNamed"] : []),
  ];
  const exportName = exported === "__proto__" ? exported : propertyKey(exported);
  const importer = posix.join(folder.path, INDEX_FILE);

  return renderWrapped({
    type,
    variable,
    packages: Object.entries(packages).map(([key, from]) => ({
      name: local(key),
      specifier: stringLiteral(from),
    })),
    helpers: helpers.map((helper) => aliased(helper, " as ")).join(", "),
    generated: generatedSpecifier(folder),
    isJavaScript: /jsx?$/i.test(module),
    binding: exported === "default" ? root : `{ ${exportName === root ? root : `${exportName} as ${root}`} }`,
    module: stringLiteral(specifierOf(importer, module, folder.imports?.extension ?? "js")),
    call: `${local(WRAPPERS[framework])}(${tool}${given.length > 0 ? `, { ${given.join(", ")} }` : ""})`,
  });
}
