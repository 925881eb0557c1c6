import type { Backend } from "../core/backend.js";
import type { McpSettings } from "../core/backend-settings.js";

export function mcpBackend(name: string, _settings: McpSettings): Backend {
  return {
    name,
    open: () => ({ run: () => Promise.reject(new Error("Not built.")), close: async () => {} }),
  };
}
