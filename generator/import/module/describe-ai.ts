import type { Json, JsonObject } from "../../../runtime/core/json.js";
import { type Converter, describeInput, toJsonSchema } from "./describe-schema.js";
import type { Description, LoadPackage } from "./inspection.js";
import { ALWAYS_ASKS, ANY_ATTACHMENT, unusedSettings } from "./losses.js";

const UNUSED = ["onInputStart", "onInputDelta", "onInputAvailable", "providerOptions", "metadata"];

interface AiTool {
  description?: unknown;
  title?: string;
  inputSchema: unknown;
  outputSchema?: unknown;
  inputExamples?: { input: Json }[];
  deferLoading?: boolean;
  needsApproval?: unknown;
  execute: unknown;
  toModelOutput?: unknown;
}

interface AiSdk {
  asSchema(schema: unknown): { jsonSchema: Json | PromiseLike<Json> };
}

export async function describeAiTool(tool: AiTool, load: LoadPackage): Promise<Description> {
  const { description, needsApproval, toModelOutput } = tool;
  const converter: Converter = {
    load,
    convert: async (schema) => (await load<AiSdk>("ai")).asSchema(schema).jsonSchema,
  };
  const { schema, losses } = await describeInput(tool.inputSchema, converter);
  const outputSchema =
    tool.outputSchema && !toModelOutput
      ? await toJsonSchema(tool.outputSchema, "output", converter)
      : undefined;

  if (typeof needsApproval === "function") losses.push(ALWAYS_ASKS);
  if (typeof description === "function") {
    losses.push({
      message: "computes its description for each request, and a contract's is fixed.",
      remedy: "Write it as the contract's `purpose`.",
    });
  }
  if (toModelOutput) {
    losses.push({
      message:
        "has `toModelOutput`, so the application too gets what the model is shown, and not what `execute` returned.",
      remedy: "If the application needs more, have `execute` hand it over through the context.",
    });
  }
  if (/\b(messages|experimental_sandbox)\b/.test(String(tool.execute))) {
    losses.push({
      message: "may read `messages` or `experimental_sandbox`. It gets an empty list, and no sandbox.",
      remedy: "Pass what it needs in the task's context.",
    });
  }
  return {
    entry: {
      description: typeof description === "string" ? description : undefined,
      title: tool.title,
      inputSchema: schema,
      outputSchema,
      input_examples: tool.inputExamples?.map(({ input }) => input),
      defer_loading: tool.deferLoading,
    } as JsonObject,
    keys: {
      ...(needsApproval ? { approval: "required" } : {}),
      // The SDK does not hold a result to `outputSchema`.
      ...(outputSchema ? { result: { check: false } } : {}),
      ...(toModelOutput ? { attachments: ANY_ATTACHMENT } : {}),
    },
    losses: [...losses, ...unusedSettings(tool, UNUSED)],
  };
}
