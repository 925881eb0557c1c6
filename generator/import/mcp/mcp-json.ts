// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { type ParseError, parse } from "jsonc-parser/lib/esm/main.js";
import type { McpSettings } from "../../../runtime/core/backend-settings.js";
import { childOf, isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import type { SourceFile } from "../../load/source-file.js";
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

/** The servers of an `mcp.json`, which may have comments and trailing commas. Undefined for any other file. */
export function serversIn(source: SourceFile): JsonObject | undefined {
  // A faulty file is still told by its keys, so that its fault is reported without a line that may hold a secret.
  const value: Json | undefined = source.parsed.value ?? parse(source.text, [], { allowTrailingComma: true });
  const holders = [value, childOf(value, "mcp")];
  return holders.flatMap((holder) => [childOf(holder, "mcpServers"), childOf(holder, "servers")]).find(isMap);
}

function isMap(value: Json | undefined): value is JsonObject {
  return isObject(value);
}

export function readEntries(source: SourceFile, root: string): Entry[] {
  const faults: ParseError[] = [];
  if (source.parsed.value === undefined) parse(source.text, faults, { allowTrailingComma: true });
  if (faults[0]) {
    const { line, column } = source.positionAt(faults[0].offset);
    throw new UsageError(`${source.file}:${line}:${column}: This is not valid JSON. Correct it there.`);
  }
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
  let filed = {};
  try {
    if (typeof envFile === "string")
      filed = parseEnv(readFileSync(resolve(root, text(envFile)), "utf8").trim());
  } catch {
    return { message: `Its \`envFile\`, ${envFile}, cannot be read.`, remedy: "Check the path." };
  }
  const settings = {
    command: text(command),
    ...(Array.isArray(args) && args.length > 0 && { args: args.map(text) }),
    ...texts("env", { ...filed, ...(env as JsonObject) }),
    ...(typeof cwd === "string" && { cwd: text(cwd) }),
  };
  return { settings, fallbacks };
}

function isScalar(value: Json): boolean {
  return value === null || typeof value !== "object";
}

/** `${env:NAME}`, `${input:name}` and `${NAME:-fallback}` as `${NAME}`. */
function withVariables(text: string, fallbacks: Record<string, string>): string {
  return text.replace(/\$\{(?:(env|input):)?([^}:]+)(?::-([^}]*))?\}/g, (_, kind, written, fallback) => {
    if (!kind && Object.hasOwn(BUILT_IN, written)) return BUILT_IN[written] as string;
    const name = kind === "input" ? variableName(written) : written;
    if (fallback) fallbacks[name] = fallback;
    return fallback === "" && !process.env[name] ? "" : `\${${name}}`;
  });
}
