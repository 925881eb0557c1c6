import { gateway, type LanguageModel, simulateReadableStream, wrapLanguageModel } from "ai";
import { requestFor } from "./request.js";
import { isClientCall } from "./response.js";
import { isInput, type Round } from "./round.js";
import { type Link, Step } from "./step.js";
import type { Model, ModelRequest, ModelResponse, StreamPart } from "./types.js";

type Middleware = Parameters<typeof wrapLanguageModel>[0]["middleware"];

const WITHOUT_MODEL: Pick<ModelResponse, "finishReason" | "usage"> = {
  finishReason: { unified: "tool-calls", raw: undefined },
  usage: {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  },
};

/** The model, watched: only here are a call's own text and the response's ending to be had. */
export function watched(given: LanguageModel, link: Link, onStep: (step: Step) => void): Model {
  const begin = (request: ModelRequest): Step => {
    const step = new Step(link, request);
    onStep(step);
    return step;
  };
  return wrap(given, {
    transformParams: async ({ params, model }) => requestFor(params, link, model),
    async wrapGenerate({ doGenerate, params, model }) {
      const step = begin(params);
      const result = await doGenerate();
      const { id, modelId = model.modelId, body: raw } = result.response ?? {};
      const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
      const facts = { id, modelId, raw, text, finishReason: result.finishReason };
      const { parts: content, finishReason = result.finishReason } = await step.end(result.content, facts);
      return { ...result, content, finishReason };
    },
    async wrapStream({ model, params }) {
      const step = begin(params);
      const result = await model.doStream({ ...params, includeRawChunks: true });
      return { ...result, stream: withCallsLast(result.stream, step, model.modelId, params) };
    },
  });
}

/** Stands in for the model for one step, and answers with the calls that were held. */
export function releasing(given: LanguageModel, round: Round): Model {
  return wrap(given, {
    wrapGenerate: async () => ({ ...WITHOUT_MODEL, content: await round.releaseHeld(), warnings: [] }),
    async wrapStream() {
      const chunks: StreamPart[] = [
        { type: "stream-start", warnings: [] },
        ...(await round.releaseHeld()),
        { type: "finish", ...WITHOUT_MODEL },
      ];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
}

function wrap(given: LanguageModel, middleware: Middleware): Model {
  const model =
    typeof given === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(given) : given;
  return wrapLanguageModel({ model, middleware });
}

/** An earlier SDK would ignore the hook for approvals. Only what it makes tells its version. */
export function checkSdkVersion(): void {
  if (wrap({} as Model, {}).specificationVersion !== "v4")
    throw new TypeError("toolc/ai needs version 7 of the AI SDK. Run: npm install ai@7");
}

/** Holds back the calls, and what follows them, until the response has ended. */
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
        else if (isInput(part)) {
          const { id, mayWait } = await step.streamed(part);
          if (!mayWait) return controller.enqueue({ ...part, id });
          held.push({ ...part, id });
        } else if (held.length > 0 || isClientCall(part)) held.push(part);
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
      for (const part of [...parts, ...step.takeNotes()]) controller.enqueue(part);
      if (finish) controller.enqueue({ ...finish, finishReason: finishReason ?? finish.finishReason });
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
