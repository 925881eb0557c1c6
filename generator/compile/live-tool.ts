import type { Backend } from "../../runtime/core/backend.js";
import type { ToolPolicy } from "../../runtime/core/contract.js";
import type { Tool, ToolDefinition, ToolVersion } from "../../runtime/core/tool.js";

/** A compiled tool as plain data. */
export interface PlainTool {
  entry: Omit<Tool, "load" | "backend">;
  policy: ToolPolicy;
  versions: ToolVersion[];
}

/** The tool as a gateway takes it. Its validators are compiled when it is first called. */
export function liveTool({ entry, policy, versions }: PlainTool, backend?: Backend): Tool {
  const definition: ToolDefinition = {
    name: entry.name,
    policy,
    versions,
    async loadValidators() {
      const { validatorFactory } = await import("../schema/compile-validator.js");
      const validators = versions.map(({ input, output }) => ({
        input: validatorFactory(input),
        output: output && policy.result?.check !== false ? validatorFactory(output) : undefined,
      }));
      return { validators };
    },
  };
  return { ...entry, backend, load: async () => ({ definition }) };
}
