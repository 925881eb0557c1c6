import { checkChanges } from "../breaking/check-changes.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { newestOf, type ToolContracts } from "../ir/contract.js";
import { checkProviderOptions } from "../lower/provider-options.js";
import { checkLastingSecrets } from "./check-lasting-secrets.js";

/** What is wrong with one tool beyond loading and lowering. */
export function checkTool(tool: ToolContracts): Finding[] {
  return [
    ...tool.versions.flatMap(checkProviderOptions),
    ...checkChanges(tool),
    ...checkLastingSecrets(newestOf(tool)),
  ];
}
