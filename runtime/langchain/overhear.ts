import { BaseCallbackHandler, type CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";

/** What LangChain tells callbacks of a streamed response, and leaves out of its message. */
export interface Overheard {
  finishReason?: unknown;
  /** For a stream of content-block events: the calls as they were written, by their block's index. */
  written?: Map<number, { id?: string; name?: string; args?: string }>;
}

/** Makes a request from inside a node, and listens to it. LangChain streams only where the node has callbacks. */
export async function overhear<Response>(request: () => Promise<Response>): Promise<[Response, Overheard]> {
  const manager = AsyncLocalStorageProviderSingleton.getRunnableConfig()?.callbacks;
  if (!manager || Array.isArray(manager)) return [await request(), {}];
  const byRun = new Map<string, Overheard>();
  // Other middleware may retry the request, or ask a model of its own.
  const byMessage = new Map<unknown, Overheard>();
  const methods: CallbackHandlerMethods = {
    handleChatModelStreamEvent(event, runId) {
      const written = byRun.get(runId)?.written ?? new Map();
      byRun.set(runId, { written });
      if (event.event === "content-block-start" && event.content.type === "tool_call_chunk")
        written.set(event.index, { ...event.content });
      if (event.event !== "content-block-delta" || !written.has(event.index)) return;
      const [call, { delta }] = [written.get(event.index), event];
      if (delta.type === "block-delta") Object.assign(call, delta.fields);
      if (delta.type === "tool-call-delta") call.args = `${call.args ?? ""}${delta.args ?? ""}`;
    },
    handleLLMEnd({ generations }, runId) {
      const { message, generationInfo } = (generations[0]?.[0] ?? {}) as {
        message?: { id?: string };
        generationInfo?: Record<string, unknown>;
      };
      byMessage.set(message?.id, { ...byRun.get(runId), finishReason: generationInfo?.finish_reason });
    },
  };
  const handler = Object.assign(BaseCallbackHandler.fromMethods(methods), { awaitHandlers: true });
  manager.addHandler(handler);
  try {
    const response = await request();
    const { id, messages } = response as { id?: string; messages?: { id?: string }[] };
    return [response, byMessage.get(id ?? messages?.at(-1)?.id) ?? {}];
  } finally {
    manager.removeHandler(handler);
  }
}
