import type { Provider } from "../core/wire.js";
import type { ToolEntries } from "../values/tool-list.js";
import type { ModelProvider } from "./types.js";

/** TypeScript takes two enums of one name and the same members for each other, and no string for either. */
export declare enum FunctionCallingConfigMode {
  AUTO = "AUTO",
  ANY = "ANY",
  NONE = "NONE",
  VALIDATED = "VALIDATED",
}

/** A literal inferred as `const` is read-only throughout, which no SDK accepts. */
type Writable<T> = T extends (...args: never) => unknown ? T : { -readonly [K in keyof T]: Writable<T[K]> };
export type ToolsOf<P extends Provider, Extra> = (ToolEntries[P] | Writable<Extra>)[];

interface Requests<Extra> {
  openai: { tools?: ToolsOf<"openai", Extra>; tool_choice?: "auto" | "none" | "required" };
  "openai-chat": { tools?: ToolsOf<"openai-chat", Extra>; tool_choice?: "auto" | "none" | "required" };
  anthropic: {
    tools?: ToolsOf<"anthropic", Extra>;
    tool_choice?: { type: "auto" } | { type: "none" } | { type: "any" };
  };
  gemini: {
    config: {
      tools?: ToolsOf<"gemini", Extra>;
      toolConfig?: {
        functionCallingConfig: { mode: FunctionCallingConfigMode };
        includeServerSideToolInvocations?: true;
      };
    };
  };
  "gemini-interactions": {
    tools?: ToolsOf<"gemini-interactions", Extra>;
    generation_config?: { tool_choice: "auto" | "validated" | "none" | "any" };
  };
  bedrock: { toolConfig?: { tools: ToolsOf<"bedrock", Extra>; toolChoice?: { any: Record<string, never> } } };
}

/** The tool fields of a request. `Extra` is the type of the tools that the provider runs itself. */
export type ProviderRequest<P extends ModelProvider, Extra = never> = Requests<Extra>[P];
