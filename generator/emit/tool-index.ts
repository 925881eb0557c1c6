import { GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import renderIndex from "../../templates/index.ts.hbs";
import { type BackendSettings, kindOf } from "../config/backends.js";
import type { ImportStyle } from "../config/conventions.js";
import { literal, propertyKey, stringLiteral } from "../print/literal.js";
import { type EmittedFile, emitFile } from "./file.js";
import { loaderOf, specifierOf } from "./specifier.js";
import { needsExecutor, sourcePaths, type ToolSummary, toolPath } from "./summary.js";

const MAKERS = {
  http: { make: "httpBackend", from: "toolc/http" },
  mcp: { make: "mcpBackend", from: "toolc/mcp-client" },
  python: { make: "pythonBackend", from: "toolc/python" },
};

export function emitIndex(
  tools: ToolSummary[],
  imports: ImportStyle,
  settings: Record<string, BackendSettings> = {},
): EmittedFile {
  const used = new Set(tools.map(({ backend }) => backend?.name));
  const backends = Object.entries(settings)
    .filter(([name]) => used.has(name))
    .map(([name, one]) => ({
      key: propertyKey(name),
      name: stringLiteral(name),
      settings: literal(one, "  "),
      ...MAKERS[kindOf(one)],
    }));
  const sourcesOf = sourcePaths(tools);
  const body = renderIndex({
    backends,
    backendImports: [
      ...new Set(backends.map(({ make, from }) => `import { ${make} } from "${from}";`)),
    ].sort(),
    tools: tools.map(
      ({ name, names, formerly, versions, tags, choices, exportedTypes, converters, backend }, index) => ({
        key: propertyKey(name),
        name: stringLiteral(name),
        formerly: formerly.map(stringLiteral).join(", "),
        format: GENERATED_FORMAT,
        type: names.type,
        versions: versions.join(", "),
        sources: sourcesOf(name).map(stringLiteral).join(", "),
        tags: tags.map(stringLiteral).join(", "),
        choices: choices.map(stringLiteral).join(", "),
        converters: converters.map((keys) => `[${keys.map(stringLiteral).join(", ")}]`).join(", "),
        backend: backend && stringLiteral(backend.name),
        needsNoExecutor: !needsExecutor(tools[index] as ToolSummary),
        specifier: stringLiteral(specifierOf("index.ts", toolPath(names), imports.extension)),
        load: loaderOf("index.ts", toolPath(names), imports),
        exportedTypes: exportedTypes.join(", "),
      }),
    ),
  });
  return emitFile("index.ts", body);
}
