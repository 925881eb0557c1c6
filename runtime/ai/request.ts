import { requestSettings } from "../frameworks/request.js";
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
  const { toolChoice, signal } = requestSettings(host, {
    model: model.modelId,
    toolCount: request.tools?.length ?? 0,
    isAuto: request.toolChoice?.type === "auto",
    signal: request.abortSignal,
  });
  return {
    ...request,
    tools: withProviderOptions(request.tools, host, model.provider),
    prompt: restored(request.prompt, link.told).flatMap((message) =>
      withFilesPlaced(message, link, model.modelId),
    ),
    toolChoice: toolChoice ? { type: toolChoice } : request.toolChoice,
    abortSignal: signal,
  };
}
