import { refusal } from "./executor.js";

interface SchemaIssue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined;
}

type Parsed = { value: unknown } | { problems: string };

/** Zod, any other Standard Schema, and the AI SDK's `Schema`, each by the method that it has. */
interface Parser {
  safeParseAsync?(value: unknown): Promise<AiResult & { data?: unknown }>;
  "~standard"?: { validate(value: unknown): Promise<{ value?: unknown; issues?: readonly SchemaIssue[] }> };
  validate?(value: unknown): Promise<AiResult & { value?: unknown }>;
}

interface AiResult {
  success: boolean;
  error?: unknown;
}

/** The input as the tool's own schema makes it. Throws a refusal with the issues. */
export async function parseInput(schema: unknown, input: unknown): Promise<unknown> {
  // A transform may change its argument, and the gateway's input is used again.
  const parsed = await parse(schema, structuredClone(input));
  if ("problems" in parsed) throw refusal(parsed.problems);
  return parsed.value;
}

/** A plain JSON Schema passes every value on. */
export async function parse(schema: unknown, value: unknown): Promise<Parsed> {
  const isLazy = typeof schema === "function" && !("~standard" in schema);
  const parser: Parser = Object(isLazy ? schema() : schema);
  // Zod's Standard Schema method would start each asynchronous refinement twice.
  if (parser.safeParseAsync) {
    const { success, data, error } = await parser.safeParseAsync(value);
    return success ? { value: data } : { problems: problemsOf(error) };
  }
  if (parser["~standard"]) {
    const result = await parser["~standard"].validate(value);
    return result.issues ? { problems: problemsOf(result) } : { value: result.value };
  }
  const result = (await parser.validate?.(value)) ?? { success: true, value };
  return result.success ? { value: result.value } : { problems: problemsOf(result.error) };
}

/** The issues of a schema's error, each with its path. */
export function problemsOf(error: unknown): string {
  const { issues, cause, message } = Object(error);
  const listed: readonly SchemaIssue[] | undefined = [issues, cause].find(Array.isArray);
  if (!listed) return String(message ?? error);
  return Array.from(listed, ({ path = [], message }) => {
    const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
    const place = keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
    return place ? `${place.replace(/^\./, "")}: ${message}` : message;
  }).join("; ");
}
