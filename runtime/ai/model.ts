import { gateway, type LanguageModel, wrapLanguageModel } from "ai";
import type { Ending } from "../gateway/api/index.js";
import { requestFor } from "./request.js";
import { type Link, Step } from "./step.js";
import type { Model, ModelRequest, ModelResponse, StreamPart } from "./types.js";

type FinishReason = ModelResponse["finishReason"];

const ENDINGS: Partial<Record<FinishReason["unified"], Ending>> = {
  "tool-calls": "calls",
  stop: "calls",
  length: "cut-off",
  "content-filter": "refused",
  error: "failed",
};

/** The model, watched: only here are a call's own text and the response's ending to be had. */
export function watched(given: LanguageModel, link: Link, onStep: (step: Step) => void): Model {
  const model =
    typeof given === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(given) : given;
  const begin = (request: ModelRequest): Step => {
    const step = new Step(link, request);
    onStep(step);
    return step;
  };
  return wrapLanguageModel({
    model,
    middleware: {
      transformParams: async ({ params }) => requestFor(params, link, model.modelId),
      async wrapGenerate({ doGenerate, params }) {
        const step = begin(params);
        const result = await doGenerate();
        const content = result.content.map((part) => {
          if (part.type !== "tool-call" || part.providerExecuted) return part;
          const call = { ...part, toolCallId: step.uniqueId(part.toolCallId) };
          step.take(call);
          return call;
        });
        const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
        const { id, modelId = model.modelId } = result.response ?? {};
        await step.end(endingOf(result.finishReason, model.provider), id, modelId, text);
        return { ...result, content };
      },
      async wrapStream({ doStream, params }) {
        const step = begin(params);
        const result = await doStream();
        return { ...result, stream: withCallsLast(result.stream, step, model) };
      },
    },
  });
}

function endingOf({ unified, raw }: FinishReason, provider: string): Ending {
  const ending = ENDINGS[unified] ?? "incomplete";
  // The Responses API gives a reason only for an incomplete response, and the SDK takes a new one for success.
  return ending === "calls" && raw !== undefined && provider.endsWith(".responses") ? "incomplete" : ending;
}

/** Holds back the gateway's calls, and what follows them, until the response has ended. Their inputs stream on. */
function withCallsLast(
  source: ReadableStream<StreamPart>,
  step: Step,
  model: { provider: string; modelId: string },
): ReadableStream<StreamPart> {
  const reader = source.getReader();
  const held: StreamPart[] = [];
  const started = new Map<string, string>();
  let response: { id?: string; modelId?: string } = {};
  let ending: Ending | undefined;
  let text = "";

  const renamed = (part: StreamPart): StreamPart => {
    if (part.type === "tool-input-start" && !part.providerExecuted)
      started.set(part.id, step.uniqueId(part.id));
    if (isInput(part)) return { ...part, id: started.get(part.id) ?? part.id };
    if (part.type !== "tool-call" || part.providerExecuted) return part;
    const toolCallId = started.get(part.toolCallId) ?? step.uniqueId(part.toolCallId);
    started.delete(part.toolCallId);
    return { ...part, toolCallId };
  };

  return new ReadableStream({
    async pull(controller) {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const part = renamed(read.value);
        if (part.type === "response-metadata") response = { ...response, ...part };
        if (part.type === "text-delta") text += part.delta;
        if (part.type === "error") ending = "failed";
        if (part.type === "finish") ending ??= endingOf(part.finishReason, model.provider);
        const isOurs = part.type === "tool-call" && !part.providerExecuted && step.take(part);
        if (isOurs || part.type === "finish" || (held.length > 0 && !isInput(part))) held.push(part);
        else return controller.enqueue(part);
      }
      await step.end(ending ?? "incomplete", response.id, response.modelId ?? model.modelId, text);
      for (const part of held) controller.enqueue(part);
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

function isInput(part: StreamPart): part is Extract<StreamPart, { type: `tool-input-${string}` }> {
  return part.type.startsWith("tool-input-");
}
