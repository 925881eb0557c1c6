import { BackendError } from "../core/backend-error.js";
import { isContentPart, textOfParts } from "./content.js";
import { afterEffect, executorOf, refusal, requireMethod, type WrappedExecutor } from "./executor.js";
import { problemsOf } from "./parse.js";

/** The SDK that made the tool. It is passed in, since another copy would not know the tool. */
export interface AgentsSdk {
  /** The exports of `@openai/agents`. */
  agents: Record<"Agent" | "RunContext", unknown>;
  /** Those of `@openai/agents-core/utils/internal`. Without them, input is parsed only as the tool runs. */
  internal?: Record<keyof Internal, unknown>;
}

interface Agents {
  Agent: new (options: { name: string }) => object;
  RunContext: new (context: unknown) => object;
  NoopTrace: new () => object;
  getCurrentTrace(): object | null;
  withTrace<Result>(trace: object, run: () => Promise<Result>): Promise<Result>;
  withCustomSpan<Result>(run: (span: Span) => Promise<Result>, options: object): Promise<Result>;
  invokeFunctionTool(call: Invocation): Promise<unknown>;
}

interface Internal {
  prepareFunctionToolInput(tool: object, input: string): { result: { error?: unknown } } | undefined;
}

interface Span {
  setError(error: { data?: { tool_name?: string } }): void;
}

interface Invocation {
  tool: FunctionTool;
  runContext: object;
  input: string;
  details: object;
}

interface FunctionTool {
  name: string;
  invoke(context: object, input: string, details: object): Promise<unknown>;
  timeoutMs?: number;
  timeoutBehavior?: string;
  isEnabled?(context: object, agent: object): Promise<boolean>;
  inputGuardrails?: Guardrail[];
  outputGuardrails?: Guardrail[];
}

interface Guardrail {
  run(data: object): Promise<{ behavior?: Objection | { type: "allow" } }>;
}

type Objection = { type: "rejectContent"; message: string } | { type: "throwException" };

/**
 * An executor for a function tool of the OpenAI Agents SDK, with its `isEnabled` and guardrails. Its `RunContext`
 * holds `ctx.context`.
 *
 * @example
 * export const refund: RefundExecutor = fromAgentsTool(refundTool, { agents, internal });
 */
export function fromAgentsTool<Output>(
  original: object | undefined,
  sdk: AgentsSdk,
): WrappedExecutor<Output> {
  const tool = requireMethod<FunctionTool>(original, "invoke", "fromAgentsTool");
  const agents = sdk.agents as Agents;
  const agent = new agents.Agent({ name: "toolc" });
  return executorOf(async (given, { callId, context: givenContext }) => {
    const input = JSON.stringify(given);
    const context = new agents.RunContext(givenContext);
    const toolCall = { type: "function_call", callId, name: tool.name, arguments: input };
    const call = { context, agent, toolCall };

    if (tool.isEnabled && !(await tool.isEnabled(context, agent)))
      throw refusal("This tool is not enabled here. Do not call it again.");
    const parsed = (sdk.internal as Internal | undefined)?.prepareFunctionToolInput(tool, input)?.result;
    if (parsed && "error" in parsed) throw refusal(problemsOf(parsed.error));
    const objection = await firstObjection(tool.inputGuardrails, call);
    if (objection?.type === "rejectContent") throw refusal(objection.message);
    if (objection)
      throw new BackendError("refused", "An input guardrail tripped.", { kind: "NOT_AUTHORIZED" });

    return async (ctx) => {
      const details = { toolCall, signal: ctx.signal };
      const output = await invoke(agents, { tool, runContext: context, input, details });
      return afterEffect(async () => {
        const objection = await firstObjection(tool.outputGuardrails, { ...call, output });
        if (objection?.type === "rejectContent") return objection.message;
        if (objection) throw new Error("An output guardrail tripped.");
        const parts = [output].flat();
        return parts.length > 0 && parts.every(isContentPart) ? textOfParts(parts, ctx) : output;
      });
    };
  });
}

async function firstObjection(guardrails: Guardrail[] = [], data: object): Promise<Objection | undefined> {
  for (const guardrail of guardrails) {
    const { behavior } = await guardrail.run(data);
    if (behavior && behavior.type !== "allow") return behavior;
  }
  return undefined;
}

/**
 * The SDK answers an exception with the text of the tool's `errorFunction`, which looks like any result. The
 * only sign is an error on the current span, so the tool runs in a span that is watched.
 */
function invoke(agents: Agents, call: Invocation): Promise<unknown> {
  const watched = async (span: Span): Promise<unknown> => {
    let threw = false;
    const setError = span.setError.bind(span);
    span.setError = (error): void => {
      threw ||= error.data?.tool_name !== undefined;
      setError(error);
    };
    const { tool, runContext, input, details } = call;
    // A timeout, too, is by default answered with a text.
    const output = await (tool.timeoutMs === undefined
      ? tool.invoke(runContext, input, details)
      : agents.invokeFunctionTool({ ...call, tool: { ...tool, timeoutBehavior: "raise_exception" } }));
    if (!threw) return output;
    throw new BackendError(
      "unclear",
      `${tool.name} threw, and the Agents SDK kept the exception. To see it, give the tool \`errorFunction: null\`.`,
      { detail: typeof output === "string" ? adviceFree(output) : JSON.stringify(output) },
    );
  };
  // A trace is sent to OpenAI, so none is started here.
  const disabled = !agents.getCurrentTrace();
  const inSpan = (): Promise<unknown> =>
    agents.withCustomSpan(watched, { data: { name: call.tool.name }, disabled });
  return disabled ? agents.withTrace(new agents.NoopTrace(), inSpan) : inSpan();
}

/** The SDK's default text tells the model to try again, which after a write it must not. */
function adviceFree(text: string): string {
  return text.replace(" Please try again.", "");
}
