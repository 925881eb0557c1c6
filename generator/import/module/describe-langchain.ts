import type { Json } from "../../../runtime/core/json.js";
import { describeInput } from "./describe-schema.js";
import type { Description, LoadPackage } from "./inspection.js";
import { ANY_ATTACHMENT, unusedSettings } from "./losses.js";
import { definitionOf } from "./zod-tree.js";

interface LangChainTool {
  description?: string;
  schema: unknown;
  responseFormat?: string;
}

interface Utilities {
  toJsonSchema(schema: unknown, options: object): Json;
}

export async function describeLangChainTool(tool: LangChainTool, load: LoadPackage): Promise<Description> {
  const { schema, losses } = await describeInput(tool.schema, {
    load,
    // With options it keeps no cache, which would hide a default that is computed.
    convert: async (schema) =>
      definitionOf(schema)
        ? (await load<Utilities>("@langchain/core/utils/json_schema")).toJsonSchema(schema, {})
        : (schema as Json),
  });
  if (tool.responseFormat === "content_and_artifact") {
    losses.push({
      message:
        "returns an artifact beside its content. The content is the result, and the artifact is dropped.",
      remedy: "If the application needs it, have the tool hand it over through the context.",
    });
  }
  return {
    entry: { description: tool.description ?? null, inputSchema: schema },
    keys: { attachments: ANY_ATTACHMENT },
    losses: [...losses, ...unusedSettings(tool, ["returnDirect", "extras"])],
  };
}
