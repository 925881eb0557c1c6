import { gateway, type LanguageModel, wrapLanguageModel } from "ai";
import { requestFor } from "./request.js";
import { isClientCall } from "./response.js";
import { type Link, Step } from "./step.js";
import type { Model, ModelRequest, StreamPart } from "./types.js";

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
      transformParams: async ({ params }) => requestFor(params, link, model),
      async wrapGenerate({ doGenerate, params }) {
        const step = begin(params);
        const result = await doGenerate();
        const { id, modelId = model.modelId, body: raw } = result.response ?? {};
        const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
        const { parts: content, finishReason = result.finishReason } = await step.end(result.content, {
          id,
          modelId,
          raw,
          text,
          finishReason: result.finishReason,
        });
        return { ...result, content, finishReason };
      },
      async wrapStream({ model, params }) {
        const step = begin(params);
        const result = await model.doStream({ ...params, includeRawChunks: true });
        return { ...result, stream: withCallsLast(result.stream, step, model.modelId, params) };
      },
    },
  });
}

/** Holds back the calls, and what follows them, until the response has ended. Their inputs stream on. */
function withCallsLast(
  source: ReadableStream<StreamPart>,
  step: Step,
  modelId: string,
  { includeRawChunks }: ModelRequest,
): ReadableStream<StreamPart> {
  const reader = source.getReader();
  const held: StreamPart[] = [];
  const raw: unknown[] = [];
  let response: { id?: string; modelId?: string } = {};
  let finish: Extract<StreamPart, { type: "finish" }> | undefined;
  let hasFailed = false;
  let text = "";

  return new ReadableStream({
    async pull(controller) {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const part = read.value;
        if (part.type === "response-metadata") response = { ...response, ...part };
        if (part.type === "text-delta") text += part.delta;
        if (part.type === "error") hasFailed = true;
        if (part.type === "raw") raw.push(part.rawValue);

        if (part.type === "finish") finish = part;
        else if (part.type === "raw" && !includeRawChunks) continue;
        else if (isInput(part)) return controller.enqueue({ ...part, id: step.streamedId(part) });
        else if (held.length > 0 || isClientCall(part)) held.push(part);
        else return controller.enqueue(part);
      }
      const { parts, finishReason } = await step.end(held, {
        id: response.id,
        modelId: response.modelId ?? modelId,
        raw,
        text,
        finishReason: finish?.finishReason,
        hasFailed,
      });
      for (const part of parts) controller.enqueue(part);
      if (finish) controller.enqueue({ ...finish, finishReason: finishReason ?? finish.finishReason });
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

function isInput(part: StreamPart): part is Extract<StreamPart, { type: `tool-input-${string}` }> {
  return part.type.startsWith("tool-input-");
}
