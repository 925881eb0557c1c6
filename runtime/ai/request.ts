import { checkToolCount, choiceFor } from "../gateway/api/showing.js";
import { withFilesPlaced } from "./attachments.js";
import { restored } from "./prompt.js";
import { withProviderOptions } from "./provider-options.js";
import type { Link } from "./step.js";
import type { ModelRequest } from "./types.js";

/** What the model is really sent. The SDK is not told of the tool choice: it would throw where the gateway answers. */
export function requestFor(
  request: ModelRequest,
  link: Link,
  model: { provider: string; modelId: string },
): ModelRequest {
  const { host } = link;
  const type = choiceFor(model.modelId, host.toolChoice);
  const { provider, signal } = host.info;
  const { abortSignal } = request;
  const rules = host.listTools()[0]?.request;
  checkToolCount(String(provider), request.tools?.length ?? 0, rules?.maxTools);
  // Other providers refuse a forced call with some models or schemas.
  const mayForce = (): boolean =>
    provider?.startsWith("openai") === true &&
    request.toolChoice?.type === "auto" &&
    rules?.forcedChoice !== false;
  return {
    ...request,
    tools: withProviderOptions(request.tools, host, model.provider),
    prompt: restored(request.prompt).flatMap((message) => withFilesPlaced(message, link, model.modelId)),
    toolChoice: type === "none" || (type === "required" && mayForce()) ? { type } : request.toolChoice,
    abortSignal: signal && abortSignal ? AbortSignal.any([signal, abortSignal]) : (signal ?? abortSignal),
  };
}
