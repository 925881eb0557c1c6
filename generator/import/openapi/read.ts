import type { ImportRequest, SourceContext, ToolSource } from "../source.js";

export async function readOpenApi(_request: ImportRequest, _context: SourceContext): Promise<ToolSource> {
  return { tools: [], findings: [] };
}
