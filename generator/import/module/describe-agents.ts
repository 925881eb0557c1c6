import { childOf, isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { tidyZod } from "./describe-schema.js";
import type { Description, LoadPackage, Loss } from "./inspection.js";
import { ALWAYS_ASKS, ANY_ATTACHMENT, unusedSettings } from "./losses.js";
import { forEachSubschema } from "./subschemas.js";

const INTERNAL = "@openai/agents-core/utils/internal";
const UNUSED = ["allowedCallers", "customDataExtractor", "providerData", "timeoutErrorFunction"];

interface FunctionTool {
  description: string;
  parameters: JsonObject;
  outputSchema?: JsonObject;
  strict: boolean;
  deferLoading?: boolean;
  timeoutMs?: number;
  needsApproval(): Promise<boolean>;
  isEnabled(): Promise<boolean>;
  inputGuardrails?: unknown[];
  outputGuardrails?: unknown[];
}

interface Agents {
  tool(options: object): FunctionTool;
}

interface Internal {
  prepareFunctionToolInput?(tool: FunctionTool, input: string): { result: { error?: unknown } } | undefined;
}

export async function describeAgentsTool(tool: FunctionTool, load: LoadPackage): Promise<Description> {
  const internal = await load<Internal>(INTERNAL).catch(() => undefined);
  const parse = (input: string): { error?: unknown } | undefined =>
    internal?.prepareFunctionToolInput?.(tool, input)?.result;
  const notAnObject = parse("null");
  const schema = structuredClone(tool.parameters);
  tidyZod(schema);
  if (tool.strict) relax(schema, issuesOf(notAnObject) ? (parse("{}") ?? {}) : undefined);

  // The SDK wraps `true` and `false` in functions of its own, which have the same code in every tool.
  const parameters = { type: "object", properties: {}, required: [], additionalProperties: false };
  const plain = (await load<Agents>("@openai/agents")).tool({ name: "plain", parameters, execute() {} });
  const isFixed = (key: "needsApproval" | "isEnabled"): boolean => String(tool[key]) === String(plain[key]);
  const asks = !isFixed("needsApproval") || (await tool.needsApproval());

  const losses: Loss[] = isFixed("needsApproval") ? [] : [ALWAYS_ASKS];
  if (!isFixed("isEnabled") || !(await tool.isEnabled())) {
    losses.push({
      message:
        "has `isEnabled`. It still refuses calls, but is given a stand-in for the agent, and no longer hides the tool.",
      remedy: "To hide it, leave it out of a task's `tools`.",
    });
  }
  if (tool.inputGuardrails?.length || tool.outputGuardrails?.length) {
    losses.push({
      message:
        "has guardrails. They still run, but are given a stand-in for the agent, and a tripwire does not throw to the application.",
      remedy: "Check that none of them depends on the agent.",
    });
  }
  if (!notAnObject) {
    losses.push({
      message:
        "cannot have its input parsed before it runs, so a failed refinement counts as an exception: for a write, an unknown outcome.",
      remedy: `With a current SDK, install @openai/agents-core at the same version, and pass the exports of ${INTERNAL} to fromAgentsTool as \`internal\`.`,
    });
  }
  return {
    entry: {
      description: tool.description,
      inputSchema: schema,
      outputSchema: tool.outputSchema ?? null,
      defer_loading: tool.deferLoading ?? null,
    },
    keys: {
      ...(asks && { approval: "required" }),
      ...(tool.timeoutMs && { timeout: `${Math.ceil(tool.timeoutMs)}ms` }),
      // The SDK checks the result itself, and a guardrail may replace it.
      ...(tool.outputSchema ? { result: { check: false } } : { attachments: ANY_ATTACHMENT }),
    },
    losses: [...losses, ...unusedSettings(tool, UNUSED)],
    packages: { agents: "@openai/agents", ...(notAnObject && { internal: INTERNAL }) },
  };
}

function issuesOf(result: { error?: unknown } | undefined): { path: unknown[] }[] | undefined {
  const { name, issues } = Object(result?.error);
  return /ZodError/.test(name) ? issues : undefined;
}

/**
 * A strict schema requires every field. One that takes null becomes optional with null as its default, so the tool
 * gets what a strict model would send. So does one that Zod, given no fields (`ofNothing`), did not ask for.
 */
function relax(schema: JsonObject, ofNothing: { error?: unknown } | undefined): void {
  const issues = ofNothing && ("error" in ofNothing ? issuesOf(ofNothing) : []);
  forEachSubschema(schema, (part) => {
    if (!Array.isArray(part.required)) return;
    part.required = part.required.filter((name) => {
      const field = childOf(part.properties, String(name));
      if (!isObject(field)) return true;
      if (takesNull(field)) {
        field.default = null;
        return false;
      }
      if (part !== schema || !issues || issues.some(({ path }) => path[0] === name)) return true;
      // Zod supplies it, and may compute it afresh.
      delete field.default;
      return false;
    });
    if (part.required.length === 0) delete part.required;
  });
}

function takesNull(schema: Json): boolean {
  if (!isObject(schema)) return false;
  const { type, anyOf, nullable } = schema;
  return (
    nullable === true || [type].flat().includes("null") || (Array.isArray(anyOf) && anyOf.some(takesNull))
  );
}
