import type {
  LanguageModel,
  ModelMessage,
  PrepareStepFunction,
  Tool as SdkTool,
  ToolApprovalStatus,
  ToolSet,
  wrapLanguageModel,
} from "ai";
import type { Awaitable, HandleOptions, ToolName, Tools } from "../gateway/api/index.js";

// The SDK's package does not export the types of its model interface.
export type Model = ReturnType<typeof wrapLanguageModel>;
export type ModelRequest = Parameters<Model["doGenerate"]>[0];
export type ModelResponse = Awaited<ReturnType<Model["doGenerate"]>>;
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;
export type CallPart = Extract<StreamPart, { type: "tool-call" }>;
export type NotePart = Extract<StreamPart, { type: "custom" }>;

/** An input as a model sends it: a strict dialect has `null` for a field that is left out. */
type Sent<Value> = Value extends readonly unknown[]
  ? { [Index in keyof Value]: Sent<Value[Index]> }
  : Value extends object
    ? { [Key in keyof Value]: Sent<Value[Key]> | (undefined extends Value[Key] ? null : never) }
    : Value;

/** An executor may give a bigint for a string, but the gateway passes on its digits. */
type Delivered<Value> = Value extends object
  ? { [Key in keyof Value]: Delivered<Value[Key]> }
  : Exclude<Value, bigint>;

export type SdkTools<T extends Tools> = {
  [Name in ToolName<T>]: SdkTool<
    Sent<NonNullable<T[Name]["types"]>["input"]>,
    Delivered<NonNullable<T[Name]["types"]>["output"]>
  >;
};

export interface AiToolsOptions<T extends Tools = Tools>
  extends Pick<HandleOptions<T>, "onCall" | "onProgress"> {
  /**
   * Names the person who supplies the history, and lets their approval responses decide. Left out, only
   * `gateway.approve` does.
   */
  approver?: string;
  /** The application's own, which would otherwise replace the gateway's. */
  prepareStep?: PrepareStepFunction<ToolSet>;
}

interface CallName {
  toolCallId: string;
  toolName: string;
}

export interface ApprovalQuestion {
  toolCall: CallName & { input: unknown };
  tools: ToolSet | undefined;
  toolsContext: unknown;
  messages: ModelMessage[];
}

/** Options of `generateText` and `streamText`. The functions ask for little, so that they fit any set of tools. */
export interface AiTools<T extends Tools = Tools> {
  tools: SdkTools<T>;
  prepareStep(step: {
    model: LanguageModel;
    stepNumber: number;
    messages: ModelMessage[];
    initialMessages: ModelMessage[];
  }): Promise<{ model: Model; messages: ModelMessage[] }>;
  toolApproval(question: ApprovalQuestion): Awaitable<ToolApprovalStatus>;
  repairToolCall(fault: { toolCall: CallPart; error: Error }): Promise<CallPart | null>;
  stopWhen(progress: { steps: readonly unknown[] }): boolean;
  /** Only `streamText` reads it. */
  experimental_transform<Part extends { type: string }>(): TransformStream<Part, Part>;
}
