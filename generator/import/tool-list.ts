import { childOf, isObject, type Json, type JsonObject } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";

/** A value in a tool list, with its place. */
export interface Located<Value = Json> {
  value: Value;
  at: Origin;
}

/** The keywords of one schema, each with the place that it came from. */
export type Keywords = Map<string, Located>;

/** One tool as a provider or an MCP server lists it, whichever keys that one uses. */
export interface ListedTool {
  name: Located<string>;
  /** What its source calls it, where that is not its name. */
  id?: string;
  description?: Located;
  title?: Located;
  /** Absent: the tool takes no arguments. */
  input?: Located;
  output?: Located;
  annotations?: Located;
  examples?: Located;
  /** All its keys, with those of a wrapper that holds only this tool. */
  entry: JsonObject;
  /** Further keys of its contract, such as `backend`. They replace those that would be worked out. */
  keys?: JsonObject;
  /** The rest of the tool, where that takes work which only a tool that is imported should cost. */
  complete?(): CompletedTool;
}

export interface CompletedTool {
  /** Absent if it cannot be imported; `findings` says why. */
  tool?: ListedTool;
  findings: Finding[];
  /** The backend honours the idempotency key that it is sent. */
  resend?: boolean;
  /** A finding about its schemas as its user should see it, or undefined for one that is not worth reading. */
  restate?(finding: Finding): Finding | undefined;
}

/** Keys that lead towards the tools: envelopes, requests and the wrappers of single tools. */
const WRAPPERS = [
  "result",
  "toolConfig",
  "tools",
  "functions",
  "functionDeclarations",
  "function_declarations",
  "function",
  "toolSpec",
];
const INPUT_KEYS = [
  "inputSchema",
  "input_schema",
  "parametersJsonSchema",
  "parameters_json_schema",
  "parameters",
];
const OUTPUT_KEYS = [
  "outputSchema",
  "output_schema",
  "responseJsonSchema",
  "response_json_schema",
  "response",
];
const OTHER_OBJECTS = new Set([
  ...INPUT_KEYS,
  ...OUTPUT_KEYS,
  "annotations",
  "_meta",
  "meta",
  "cache_control",
  "execution",
]);
const FORMATS =
  "Give an MCP tools/list result, or the tools of an OpenAI, Anthropic, Gemini or Bedrock request.";

export function readToolList(source: SourceFile): { tools: ListedTool[]; findings: Finding[] } {
  const tools: ListedTool[] = [];
  const findings = [...source.parsed.findings];
  const { value } = source.parsed;
  // With a repeated key, even the value that was read may not be the one that was meant.
  if (value === undefined || hasErrors(findings)) return { tools, findings };

  function visit({ value, at }: Located, wrapper: JsonObject = {}): void {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) visit({ value: item, at: below(at, index) });
    } else if (!isObject(value)) {
      findings.push(error("not-a-tool-list", at, "This is neither a tool nor a list of tools.", FORMATS));
    } else {
      const inner = pick({ value, at }, INPUT_KEYS)
        ? []
        : WRAPPERS.flatMap((key) => pick({ value, at }, [key]) ?? []);
      for (const part of inner) visit(part, part.value === value.function ? value : {});
      if (inner.length === 0) {
        const tool = readTool({ value, at }, wrapper);
        if ("code" in tool) findings.push(tool);
        else tools.push(tool);
      }
      if (value.nextCursor) {
        const remedy = "Ask the server for the next page, and import that too.";
        findings.push(
          warning(
            "partial-list",
            below(at, "nextCursor"),
            "The server has more tools than this page lists.",
            remedy,
          ),
        );
      }
    }
  }

  visit({ value, at: placeIn(source.file) });
  if (tools.length === 0 && !hasErrors(findings)) {
    findings.push(
      error("not-a-tool-list", placeIn(source.file), "This file lists no tools to import.", FORMATS),
    );
  }
  return { tools, findings };
}

function readTool(entry: Located<JsonObject>, wrapper: JsonObject): ListedTool | Finding {
  const { value, at } = entry;
  const { name, type } = value;
  let input = pick(entry, INPUT_KEYS);
  const refuse = (message: string, remedy: string): Finding => error("not-imported", at, message, remedy);
  if (!input && at.pointer === "" && name === undefined) {
    const failure = childOf(value.error, "message");
    const message = failure
      ? `This is an error response: ${JSON.stringify(failure)}.`
      : "This file holds no list of tools.";
    return error("not-a-tool-list", at, message, FORMATS);
  }
  if (!input && isBuiltIn(value)) {
    const what = typeof type === "string" ? type : Object.keys(value).join(", ");
    return warning(
      "not-a-function",
      at,
      `\`${what}\` belongs to the provider, and needs no contract.`,
      "Send it beside toolc's tools.",
    );
  }
  if (typeof name !== "string")
    return refuse("This tool has no name, or one that is not text.", "Give it a `name`, in quotes.");
  if (!input && type === "custom")
    return refuse(`${name} takes free text, not JSON arguments.`, "Write its contract by hand.");
  const stray = input
    ? undefined
    : Object.keys(value).find(
        (key) => isObject(value[key]) && !OTHER_OBJECTS.has(key) && !key.startsWith("x-"),
      );
  if (stray !== undefined) {
    return refuse(
      `${name} has \`${stray}\`, but no input schema under a key that toolc knows.`,
      "Name the key `inputSchema`.",
    );
  }
  // Bedrock wraps the schema once more, and OpenAI takes `parameters: {}` for no arguments.
  if (input && at.pointer.endsWith("/toolSpec")) input = pick(input, ["json"]) ?? input;
  if (input?.at.pointer.endsWith("/parameters") && JSON.stringify(input.value) === "{}") input = undefined;
  // PHP writes an empty map as a list, and Go's `any` is the schema `true`.
  if (Array.isArray(input?.value) && input.value.length === 0) input = undefined;
  if (input?.value === true) input.value = { type: "object", additionalProperties: true };
  const annotations = pick(entry, ["annotations"]);
  return {
    name: { value: name, at: below(at, "name") },
    description: pick(entry, ["description"]),
    title: pick(entry, ["title"]) ?? (annotations && pick(annotations, ["title"])),
    input,
    output: pick(entry, OUTPUT_KEYS),
    annotations,
    examples: pick(entry, ["input_examples"]),
    entry: { ...wrapper, ...value },
  };
}

/** Such as `{ type: web_search }`, `{ googleSearch: {} }` or `{ cachePoint: { type: default } }`. */
function isBuiltIn(entry: JsonObject): boolean {
  if (typeof entry.type === "string") return entry.type !== "function" && entry.type !== "custom";
  const values = Object.values(entry);
  return values.length > 0 && values.every(isObject);
}

/** The first of these keys that has a value. Some SDKs write null for what is absent. */
function pick({ value, at }: Located, keys: readonly string[]): Located | undefined {
  const key = isObject(value) ? keys.find((key) => (childOf(value, key) ?? null) !== null) : undefined;
  return key === undefined ? undefined : { value: childOf(value, key) as Json, at: below(at, key) };
}
