import { join } from "node:path";
import { generate } from "toolc";
import { tempProject } from "../support/project.js";

/** The generated `tools` of a project, if it compiles, and its diagnostics. */
export async function compileProject(root) {
  const { diagnostics } = await generate({ root });
  if (diagnostics.some(({ severity }) => severity === "error")) return { root, diagnostics };
  return { root, diagnostics, tools: (await import(join(root, "generated/index.ts"))).tools };
}

export function compileWith(contracts, rules = {}) {
  const files = contracts.map((entry) => [`contracts/${entry.name}.yaml`, entry]);
  return compileProject(tempProject({ ...Object.fromEntries(files), "toolc.yaml": { rules, tests: false } }));
}
