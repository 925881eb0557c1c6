import { basename } from "node:path";
import type { McpSettings } from "../../../runtime/core/backend-settings.js";
import { getOwn } from "../../../runtime/core/json.js";
import { isHttp, serverOf } from "../../config/backends.js";
import { configFile } from "../../config/config.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { UsageError, unknownName } from "../../diagnostics/usage-error.js";
import type { ImportRequest, SourceContext } from "../source.js";
import { type Entry, readEntries } from "./mcp-json.js";
import { Secrets } from "./secrets.js";

const BACKEND_NAME = /^[A-Za-z][\w-]{0,63}$/;
/** Programs that run another, and words that every server has in its name. */
const NO_NAME =
  /^(npx|pnpx|bunx|uvx?|node|python3?|deno|bun|tsx|docker|run|mcp|server|index|main|dist|build|src|bin|api|www|latest|[cm]?[jt]s|py|exe|\d.*)$/i;

/** A server to import, under its backend's name. `settings` hold no secret, and `env` has their variables. */
export type Server = { name: string } & (
  | { settings: McpSettings; env: Record<string, string | undefined> }
  | Pick<Finding, "message" | "remedy">
);

/** The servers that a request names. */
export function serversOf(request: ImportRequest, context: SourceContext): Server[] {
  const { backend, file, command } = request;
  if (backend !== undefined && !BACKEND_NAME.test(backend))
    throw new UsageError(
      `A backend's name is a letter, then letters, digits, \`_\` or \`-\`, but is "${backend}".`,
    );
  if (file === undefined && !command) {
    const settings = getOwn(context.config.backends, backend ?? "");
    if (!backend || !settings || isHttp(settings) || "python" in settings)
      throw new UsageError(`There is no MCP backend ${backend}.`);
    return [{ name: backend, settings, env: process.env }];
  }
  const secrets = new Secrets();
  const names = new Set<string>();
  return entriesOf(request, context).map((entry) => {
    const name = backend ?? backendName(entry.name);
    if (names.has(name))
      throw new UsageError(`Two servers of ${file} would be the backend ${name}. Rename one.`);
    names.add(name);
    if (!("settings" in entry)) return { ...entry, name };
    const settings = secrets.hide(name, entry.settings);
    checkIsFree(name, settings, context);
    return { name, settings, env: { ...entry.fallbacks, ...process.env, ...secrets.values } };
  });
}

function entriesOf({ backend, file = "", command }: ImportRequest, { sources }: SourceContext): Entry[] {
  const only = (name: string, settings: McpSettings): Entry[] => [
    { name, disabled: false, settings, fallbacks: {} },
  ];
  if (command) {
    const [program, ...args] = command;
    if (!program) throw new UsageError("Give the server's command after --.");
    const words = command.filter((part) => !part.startsWith("-")).map((part) => basename(part));
    return only(nameAmong(words), { command: program, ...(args.length > 0 && { args }) });
  }
  if (/^https?:\/\//i.test(file)) {
    if (!URL.canParse(file)) throw new UsageError("This is not a valid URL.");
    return only(nameAmong(new URL(file).hostname.split(".")), { mcp: file });
  }
  const all = readEntries(sources.open(sources.nameOf(file)), sources.root);
  const enabled = all.filter(({ disabled }) => !disabled);
  const named = all.filter(({ name }) => backendName(name) === backend);
  if (named.length > 0) return named;
  if (enabled.length === 0) throw new UsageError(`${file} has no server that is enabled.`);
  if (backend === undefined || enabled.length === 1) return enabled;
  throw unknownName(
    "server",
    backend,
    all.map(({ name }) => backendName(name)),
  );
}

function nameAmong(parts: readonly string[]): string {
  const names = parts.map((part) =>
    part
      .split(/[^A-Za-z\d]+/)
      .filter((word) => word && !NO_NAME.test(word))
      .join("-"),
  );
  // What follows the program is its own arguments, and may be a secret.
  const program = parts.findIndex((part, index) => names[index] !== "" || /\.\w+$/.test(part));
  return names[program] || "server";
}

function backendName(written: string): string {
  return (
    written
      .replace(/[^\w-]+/g, "-")
      .replace(/^[^A-Za-z]+|-+$/g, "")
      .slice(0, 64) || "server"
  );
}

function checkIsFree(name: string, settings: McpSettings, { config, sources }: SourceContext): void {
  const existing = getOwn(config.backends, name);
  if (!existing || serverOf(existing) === serverOf(settings)) return;
  throw new UsageError(
    `${configFile(sources)} has a backend ${name} already, with other settings. To import from that one, give only \`--backend ${name}\`; for a new one, choose another name.`,
  );
}
