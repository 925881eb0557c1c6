import type { Backend } from "../core/backend.js";
import type { HttpSettings } from "../core/backend-settings.js";

export function httpBackend(name: string, _settings: HttpSettings): Backend {
  return {
    name,
    open: () => ({ run: () => Promise.reject(new Error("Not built.")), close: async () => {} }),
  };
}
