// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import { parseEnv } from "node:util";
import { type ParseError, parse } from "jsonc-parser/lib/esm/main.js";
import type { McpSettings } from "../../../runtime/core/backend-settings.js";
import { childOf, isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { excessOf } from "../../config/json-size.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import type { SourceFile } from "../../load/source-file.js";
import { Sources } from "../../load/sources.js";
import { variableName } from "./secrets.js";

/** One entry of a client's settings. */
export type Entry = { name: string; disabled: boolean } & (
  | { settings: McpSettings; fallbacks: Record<string, string> }
  | Pick<Finding, "message" | "remedy">
);

/** Other clients' words for what toolc.yaml says in another way. */
const BUILT_IN: Record<string, string> = {
  workspaceFolder: ".",
  workspaceRoot: ".",
  userHome: "${HOME}",
  pathSeparator: "/",
  "/": "/",
};

const SERVERS_KEY = /"(mcpServers|servers)"\s*:\s*\{/;

/** The servers of an `mcp.json`, which may have comments and trailing commas. Undefined for any other file. */
export function serversIn(source: SourceFile): JsonObject | undefined {
  const excess = source.parsed.value === undefined ? excessOf(source.text) : undefined;
  if (excess && SERVERS_KEY.test(source.text)) throw faultIn(source, excess.offset, excess.message);
  if (excess) return undefined;
  // A faulty file is still told by its keys, so that its fault is reported without a line that may hold a secret.
  const value: Json | undefined = source.parsed.value ?? parse(source.text, [], { allowTrailingComma: true });
  const holders = [value, childOf(value, "mcp")];
  return holders.flatMap((holder) => [childOf(holder, "mcpServers"), childOf(holder, "servers")]).find(isMap);
}

function isMap(value: Json | undefined): value is JsonObject {
  return isObject(value);
}

/** It quotes no line of the file. */
function faultIn(source: SourceFile, offset: number, message: string): UsageError {
  const { line, column } = source.positionAt(offset);
  return new UsageError(`${source.file}:${line}:${column}: ${message}`);
}

export function readEntries(source: SourceFile, root: string): Entry[] {
  const { failure } = source;
  if (failure) throw faultIn(source, failure.offset ?? 0, `${failure.message} ${failure.remedy}`);
  const faults: ParseError[] = [];
  if (source.parsed.value === undefined) parse(source.text, faults, { allowTrailingComma: true });
  if (faults[0]) throw faultIn(source, faults[0].offset, "This is not valid JSON. Correct it there.");
  return Object.entries(serversIn(source) ?? {}).map(([name, entry]) => ({
    name,
    disabled: childOf(entry, "disabled") === true || childOf(entry, "enabled") === false,
    ...readEntry(isObject(entry) ? entry : {}, root),
  }));
}

function readEntry(
  entry: JsonObject,
  root: string,
): { settings: McpSettings; fallbacks: Record<string, string> } | Pick<Finding, "message" | "remedy"> {
  const { command, args, env, envFile, cwd, headers, type, transport } = entry;
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if ((type ?? transport) === "sse") {
    return {
      message: "It speaks the old SSE transport, and toolc does not.",
      remedy:
        "Give the address of its Streamable HTTP endpoint, which often ends in /mcp, with the type `http`.",
    };
  }
  const isList = (args ?? undefined) === undefined || (Array.isArray(args) && args.every(isScalar));
  const areMaps = [env, headers].every(
    (map) => !map || (isObject(map) && Object.values(map).every(isScalar)),
  );
  if (!isList || !areMaps) {
    return {
      message: "Its `args`, `env` or `headers` are not of the usual form.",
      remedy: "Write `args` as a list of texts, and the others as maps of texts.",
    };
  }
  const fallbacks: Record<string, string> = {};
  const text = (value: Json): string => withVariables(String(value), fallbacks);
  const texts = (key: string, map: Json | undefined): object => {
    const entries = Object.entries(map ?? {}).filter(([, value]) => value !== null);
    return entries.length > 0 ? { [key]: Object.fromEntries(entries.map(([k, v]) => [k, text(v)])) } : {};
  };
  if (typeof url === "string")
    return { settings: { mcp: text(url), ...texts("headers", headers) }, fallbacks };
  if (typeof command !== "string" || command === "")
    return { message: "It has neither a `command` nor a `url`.", remedy: "Give it one of the two." };
  const filed = typeof envFile === "string" ? new Sources(root).open(text(envFile)) : undefined;
  if (filed?.failure) {
    const message = `Its \`envFile\`, ${envFile}, cannot be used. ${filed.failure.message}`;
    return { message, remedy: "Name a file of UTF-8 text, with a line NAME=value for each variable." };
  }
  const settings = {
    command: text(command),
    ...(Array.isArray(args) && args.length > 0 && { args: args.map(text) }),
    ...texts("env", { ...(parseEnv(filed?.text.trim() ?? "") as JsonObject), ...(env as JsonObject) }),
    ...(typeof cwd === "string" && { cwd: text(cwd) }),
  };
  return { settings, fallbacks };
}

function isScalar(value: Json): boolean {
  return value === null || typeof value !== "object";
}

/** `${env:NAME}`, `${input:name}` and `${NAME:-fallback}` as `${NAME}`. */
function withVariables(text: string, fallbacks: Record<string, string>): string {
  return text.replace(/\$\{(?:(env|input):)?([^{}:]+)(?::-([^{}]*))?\}/g, (_, kind, written, fallback) => {
    if (!kind && Object.hasOwn(BUILT_IN, written)) return BUILT_IN[written] as string;
    const name = kind === "input" ? variableName(written) : written;
    if (fallback) fallbacks[name] = fallback;
    return fallback === "" && !process.env[name] ? "" : `\${${name}}`;
  });
}
