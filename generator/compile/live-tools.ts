import type { Tools } from "../../runtime/core/tool.js";
import { liveTool } from "./live-tool.js";
import { targetsOf } from "./lower.js";
import { linkTools, plainTool } from "./plain-tools.js";
import type { Project } from "./project.js";

/** The named tools as generated code would give them, straight from the contracts. None of the user's code loads. */
export function liveTools(project: Project, names: ReadonlySet<string | undefined>): Tools {
  const named = project.tools.filter(({ name }) => names.has(name));
  const targets = targetsOf(project, project.config.providers);
  const tools = linkTools(named.map((tool) => plainTool(tool, targets)));
  return Object.fromEntries(tools.map((tool) => [tool.entry.name, liveTool(tool)]));
}
