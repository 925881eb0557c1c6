import type { Tools } from "../../runtime/core/tool.js";
import { liveTool } from "./live-tool.js";
import { targetsOf } from "./lower.js";
import { plainTools } from "./plain-tools.js";
import type { Project } from "./project.js";

/** The named tools as generated code would give them, straight from the contracts. None of the user's code loads. */
export function liveTools(project: Project, names: ReadonlySet<string | undefined>): Tools {
  const named = project.tools.filter(({ name }) => names.has(name));
  const { tools } = plainTools(named, targetsOf(project, project.config.providers));
  return Object.fromEntries(tools.map((tool) => [tool.entry.name, liveTool(tool)]));
}
