import { GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import renderIndex from "../../templates/index.ts.hbs";
import type { ImportStyle } from "../config/conventions.js";
import { type EmittedFile, emitFile } from "./file.js";
import { propertyKey, stringLiteral } from "./literal.js";
import { loaderOf, specifierOf } from "./specifier.js";
import { type ToolSummary, toolPath } from "./summary.js";

export function emitIndex(tools: ToolSummary[], imports: ImportStyle): EmittedFile {
  const sources = new Map<string, Set<string>>();
  for (const { tool, path } of tools.flatMap(({ takesFrom }) => takesFrom)) {
    sources.set(tool, (sources.get(tool) ?? new Set()).add(path));
  }
  const body = renderIndex({
    tools: tools.map(({ name, names, versions, tags, choices, exportedTypes, converters }) => ({
      key: propertyKey(name),
      name: stringLiteral(name),
      format: GENERATED_FORMAT,
      type: names.type,
      versions: versions.join(", "),
      sources: [...(sources.get(name) ?? [])].sort().map(stringLiteral).join(", "),
      tags: tags.map(stringLiteral).join(", "),
      choices: choices.map(stringLiteral).join(", "),
      converters: converters.map((keys) => `[${keys.map(stringLiteral).join(", ")}]`).join(", "),
      specifier: stringLiteral(specifierOf("index.ts", toolPath(names), imports.extension)),
      load: loaderOf("index.ts", toolPath(names), imports),
      exportedTypes: exportedTypes.join(", "),
    })),
  });
  return emitFile("index.ts", body);
}
