import { GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import type { Tool, Tools, VersionValidators } from "../../runtime/core/tool.js";
import { toolVersionOf } from "../emit/definition.js";
import { emitTool } from "../emit/tool.js";
import { checkedOutputOf, newestOf } from "../ir/contract.js";
import { validatorFactory } from "../schema/compile-validator.js";
import { lowerVersion, targetsOf } from "./lower.js";
import type { Project } from "./project.js";

/** The named tools as generated code would give them, straight from the contracts. None of the user's code loads. */
export function liveTools(project: Project, names: ReadonlySet<string | undefined>): Tools {
  const targets = targetsOf(project, project.config.providers);
  const entries = project.tools
    .filter(({ name }) => names.has(name))
    .map((tool): [string, Tool] => {
      const { name } = tool;
      const newest = newestOf(tool);
      const lowered = tool.versions.map((contract) => lowerVersion(contract, targets));
      const { versions, converters } = emitTool(lowered).summary;
      const validators = tool.versions.map((contract): VersionValidators => {
        const output = checkedOutputOf(contract);
        return { input: validatorFactory(contract.input), output: output && validatorFactory(output) };
      });
      const definition = {
        name,
        policy: newest.policy,
        versions: lowered.map((version) => toolVersionOf(version, newest)),
        loadValidators: async () => ({ validators }),
      };
      return [
        name,
        { name, format: GENERATED_FORMAT, versions, converters, load: async () => ({ definition }) },
      ];
    });
  return Object.fromEntries(entries);
}
