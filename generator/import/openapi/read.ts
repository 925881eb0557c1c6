import { getOwn } from "../../../runtime/core/json.js";
import type { BackendSettings } from "../../config/backends.js";
import { error, hasErrors } from "../../diagnostics/finding.js";
import type { ImportRequest, SourceContext, ToolSource } from "../source.js";
import type { ListedTool } from "../tool-list.js";
import { backendName, groupNamer } from "./backend-name.js";
import { BackendWriter, checkServer, groupOperations } from "./backends.js";
import { Description, member, textAt } from "./description.js";
import { existingTools } from "./existing.js";
import { apartFrom, nameOperations } from "./names.js";
import { listOperations, type Operation } from "./operations.js";
import { Security } from "./security.js";
import { Tools } from "./tools.js";

/** The operations of an OpenAPI 3 or Swagger 2 description as tools, and the backends that they go to. */
export async function readOpenApi(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  const { sources, config } = context;
  const description = new Description(sources, sources.nameOf(request.file as string));
  const { root } = description;
  if (!root) return { tools: [], findings: description.findings };
  const version = textAt(root, "openapi") || textAt(root, "swagger");
  if (!/^[23](\.|$)/.test(version)) {
    const { at } = member(root, "openapi") ?? member(root, "swagger") ?? root;
    const message = "This is not a description in OpenAPI 3 or Swagger 2.";
    return {
      tools: [],
      findings: [error("not-a-tool-list", at, message, "Convert it to one of those versions.")],
    };
  }
  await description.fetch();
  const { operations, findings } = listOperations(description, root);
  findings.push(...description.findings);
  if (operations.length === 0 && !hasErrors(findings)) {
    const remedy =
      "Give a description that has `paths`. Webhooks and callbacks are calls to you, and are no tools.";
    findings.push(error("not-a-tool-list", root.at, "This description has no operations to import.", remedy));
  }

  const security = new Security(description, root, operations);
  const groups = groupOperations(root, operations, security);
  const existing = existingTools(context);
  const api = backendName(request.backend, root, groups, config.backends, existing);
  const names = nameOperations(operations);
  const writer = new BackendWriter(api);
  const nameOf = groupNamer(context, description.file);
  const bound = groups.map((group) => {
    const settings = writer.settingsOf(group);
    return { group, settings, name: nameOf(api + group.suffix, settings) };
  });
  const own = [
    ...bound.flatMap(({ group, name }) => [name, api + group.suffix]),
    ...(context.earlier ?? []).flatMap(({ file, backend }) => (file === description.file && backend) || []),
  ];
  const freeName = apartFrom(existing, api, own, new Set(names.values()));
  const maker = new Tools(description, root, security);
  const backends: Record<string, BackendSettings> = {};
  const tools = new Map<Operation, ListedTool>();
  for (const { group, settings, name } of bound) {
    backends[name] = settings;
    const notes = getOwn(config.backends, name) ? [] : checkServer(group, name, settings);
    for (const operation of group.operations)
      tools.set(operation, maker.list(operation, freeName(names.get(operation) as string), name, notes));
  }
  return {
    tools: operations.map((operation) => tools.get(operation) as ListedTool),
    findings,
    backends,
    sharedFolder: `_${api}`,
  };
}
