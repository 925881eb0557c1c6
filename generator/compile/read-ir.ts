import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import type { Ir } from "../emit/emitter.js";
import { irOf, targetsOf } from "./lower.js";
import { openProject, type ProjectOptions } from "./project.js";

export interface IrResult {
  /** Absent where a diagnostic is an error. */
  ir?: Ir;
  diagnostics: Diagnostic[];
}

/** What an emitter is given: a project's checked contracts, as plain data. Writes nothing. */
export async function readIr(options: ProjectOptions = {}): Promise<IrResult> {
  const project = openProject(options);
  const { findings, sources, config } = project;
  const diagnostics = toDiagnostics(findings, sources);
  if (hasErrors(findings)) return { diagnostics };
  return { ir: JSON.parse(JSON.stringify(irOf(project, targetsOf(project, config.providers)))), diagnostics };
}
