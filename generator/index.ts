export type { Schema, SchemaDocument } from "../runtime/core/schema.js";
export type { Provider } from "../runtime/core/wire.js";
export type { Difference, ToolChange } from "./breaking/difference.js";
export { formatMarkdown } from "./breaking/markdown.js";
export { type BumpOptions, type BumpResult, bump } from "./bump/bump.js";
export { type DocsOptions, type DocsResult, docs } from "./catalogue/docs.js";
export { type BreakingOptions, type BreakingResult, breaking } from "./compile/breaking.js";
export { type GenerateOptions, type GenerateResult, generate } from "./compile/generate.js";
export {
  type ProviderToolsOptions,
  type ProviderToolsResult,
  providerTools,
} from "./compile/provider-tools.js";
export { type IrResult, readIr } from "./compile/read-ir.js";
export { type WatchOptions, watch } from "./compile/watch.js";
export type { Diagnostic, Severity } from "./diagnostics/diagnostic.js";
export { formatJson, formatText } from "./diagnostics/print.js";
export { formatGithub, formatSarif } from "./diagnostics/print-ci.js";
export { UsageError } from "./diagnostics/usage-error.js";
export type { Emitter, Ir, IrTool, IrVersion } from "./emit/emitter.js";
export type { EmittedFile } from "./emit/file.js";
export type { EvalReport, EvalResult } from "./eval/evaluate.js";
export type { EvalOptions } from "./eval/options.js";
export { type CheckImportsOptions, type CheckImportsResult, checkImports } from "./import/check.js";
export { type ImportOptions, type ImportResult, importTools } from "./import/import.js";
export type { Contract } from "./ir/contract.js";
export type { CostReport, SetCost, ToolCost } from "./lint/cost.js";
export { type LintOptions, type LintResult, lint, tokenCosts } from "./lint/lint.js";
export type { LintDiagnostic } from "./lint/run.js";
export { type RenameOptions, type RenameResult, rename } from "./rename/rename.js";
export { estimateTokens } from "./words/tokens.js";

/** Puts cases to a model, as `toolc eval` does. It loads the gateway, so it is itself loaded on first use. */
export const evaluate: typeof import("./eval/evaluate.js").evaluate = async (options) =>
  (await import("./eval/evaluate.js")).evaluate(options);
