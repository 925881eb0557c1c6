import type { DisabledTool } from "../../../runtime/ledger/switch-changes.js";
import { signed } from "./text.js";
import type { ToolNames } from "./tool-names.js";

export function disabledLines(tools: readonly DisabledTool[], names: ToolNames): string[] {
  const lines = tools.map(({ tool, by, at = 0, reason }) => {
    const signature = by === undefined ? "" : `, ${signed({ by, at }, reason)}`;
    return `Disabled: ${names.latest({ tool })}${signature}`;
  });
  return lines.length > 0 ? [...lines, "To undo: toolc enable <tool>"] : [];
}
