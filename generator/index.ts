export type { Diagnostic, Severity } from "./diagnostics/diagnostic.js";
export { UsageError } from "./diagnostics/usage-error.js";
