import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Environment } from "../core/backend.js";
import type { McpSettings } from "../core/backend-settings.js";
import { urlFault } from "../core/http-binding.js";
import { Redactor } from "../core/redactor.js";
import { expandVariables } from "../core/variables.js";

/** Fills in the variables. Throws a TypeError, which quotes no value, if one is missing or the address is unusable. */
export function readSettings<Settings extends McpSettings>(
  name: string,
  written: Settings,
  env: Environment,
): { settings: Settings; redactor: Redactor } {
  const urlKey = "mcp" in written ? ("mcp" as keyof Settings & string) : undefined;
  const { settings, secrets } = expandVariables(name, written, env, urlKey);
  const fault = "mcp" in settings && urlFault(settings.mcp);
  if (fault) throw new TypeError(`The \`mcp\` of the backend ${name} ${fault}.`);
  // A folder that a server is given is no credential, and its results are full of it.
  const isPath = (value: string): boolean => isAbsolute(value) && existsSync(value);
  return { settings, redactor: new Redactor(secrets.filter((secret) => !isPath(secret))) };
}
