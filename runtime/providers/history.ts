import { isObject } from "../core/json.js";
import { asText } from "./arguments.js";
import { type Fields, fieldsOf, listOf, textOf, without } from "./fields.js";
import type { WireResult } from "./protocol.js";
import { resultMessages } from "./results.js";
import type { ModelProvider } from "./types.js";

/** A call in a history. Gemini's may have no id, which is then empty. */
export interface PastCall {
  readonly block: Fields;
  readonly id: string;
  readonly name: string;
  readonly arguments: unknown;
}

/** Where one protocol keeps calls and results. */
interface Layout {
  isModel(message: Fields): boolean;
  callsIn(message: Fields): PastCall[];
  /** Undefined for anything but a result. */
  answers(part: Fields): { id?: unknown; name?: unknown } | undefined;
  /** Where results are parts of a user's message: the key of its list. Otherwise each is a message. */
  parts?: "content" | "parts";
  /** Stands for what has been left out, where the user must speak before the model. */
  standIn?: Fields;
}

const DROPPED = { text: "(Earlier messages were left out.)" };

const call = (block: Fields, id: unknown, name: unknown, sent: unknown): PastCall => ({
  block,
  id: textOf(id),
  name: textOf(name),
  arguments: sent,
});

const LAYOUTS: Record<ModelProvider, Layout> = {
  openai: {
    isModel: ({ role, type }) => (role ? role === "assistant" : !/_(output|response)$/.test(textOf(type))),
    callsIn: (item) =>
      item.type === "function_call" || item.type === "custom_tool_call"
        ? [call(item, item.call_id, item.name, item.arguments ?? item.input)]
        : [],
    answers: ({ type, call_id: id }) =>
      type === "function_call_output" || type === "custom_tool_call_output" ? { id } : undefined,
  },
  "openai-chat": {
    isModel: ({ role }) => role === "assistant",
    callsIn: (message) =>
      listOf(message.tool_calls).map((block) => {
        const { name, arguments: sent } = fieldsOf(block.function ?? block.custom);
        return call(block, block.id, name, sent);
      }),
    answers: ({ role, tool_call_id: id }) => (role === "tool" ? { id } : undefined),
  },
  anthropic: {
    parts: "content",
    isModel: ({ role }) => role === "assistant",
    callsIn: ({ content }) =>
      listOf(content).flatMap((block) =>
        block.type === "tool_use" ? call(block, block.id, block.name, block.input) : [],
      ),
    answers: ({ type, tool_use_id: id }) => (type === "tool_result" ? { id } : undefined),
  },
  gemini: {
    parts: "parts",
    standIn: DROPPED,
    isModel: ({ role }) => role === "model",
    callsIn: ({ parts }) =>
      listOf(parts).flatMap((block) => {
        const { id, name, args } = fieldsOf(block.functionCall);
        return block.functionCall ? call(block, id, name, args) : [];
      }),
    answers: ({ functionResponse }) => (isObject(functionResponse) ? functionResponse : undefined),
  },
  "gemini-interactions": {
    isModel: ({ type }) => type !== "user_input" && type !== "system_input" && type !== "function_result",
    callsIn: (step) =>
      step.type === "function_call" ? [call(step, step.id, step.name, step.arguments)] : [],
    answers: ({ type, call_id: id }) => (type === "function_result" ? { id } : undefined),
  },
  bedrock: {
    parts: "content",
    standIn: DROPPED,
    isModel: ({ role }) => role === "assistant",
    callsIn: ({ content }) =>
      listOf(content).flatMap((block) => {
        const { toolUseId, name, input, type } = fieldsOf(block.toolUse);
        return block.toolUse && type !== "server_tool_use" ? call(block, toolUseId, name, input) : [];
      }),
    answers: ({ toolResult }) => (isObject(toolResult) ? { id: toolResult.toolUseId } : undefined),
  },
};

/** A history's calls, each paired with the first result that follows it. */
export class History {
  readonly #provider: ModelProvider;
  readonly #layout: Layout;
  readonly #messages: readonly Fields[];
  /** By the index of their message. */
  readonly #calls: PastCall[][];
  readonly #results = new Map<PastCall, { part: Fields; position: number }>();

  constructor(provider: ModelProvider, messages: readonly Fields[]) {
    const layout = LAYOUTS[provider];
    this.#provider = provider;
    this.#layout = layout;
    this.#messages = messages;
    this.#calls = messages.map((message) => (layout.isModel(message) ? layout.callsIn(message) : []));
    // Some servers repeat ids, so a result belongs to the latest turn that has its id.
    const waiting = new Map<string, PastCall[]>();
    let turn = new Map<string, PastCall[]>();
    messages.forEach((message, index) => {
      if (!layout.isModel(message)) {
        for (const part of this.#partsOf(message)) {
          const answered = layout.answers(part);
          const id = textOf(answered?.id);
          const found = answered && (waiting.get(id) ?? turn.get(`name ${textOf(answered.name)}`))?.shift();
          if (found) this.#results.set(found, { part, position: this.#results.size });
        }
        return;
      }
      if (provider === "openai-chat" || !layout.isModel(messages[index - 1] ?? message)) turn = new Map();
      for (const made of this.#calls[index] ?? []) {
        const key = made.id ? `id ${made.id}` : `name ${provider === "gemini" ? made.name : ""}`;
        const alike = turn.get(key) ?? [];
        alike.push(made);
        turn.set(key, alike);
        if (made.id) waiting.set(made.id, alike);
      }
    });
  }

  /** `hasTwin`: another call has its id or, where it has none, its name and arguments. */
  get unanswered(): { call: PastCall; hasTwin: boolean }[] {
    const calls = this.#calls.flat();
    const markOf = ({ id, name, arguments: sent }: PastCall): string => id || `${name} ${asText(sent)}`;
    const counts = new Map<string, number>();
    for (const mark of calls.map(markOf)) counts.set(mark, (counts.get(mark) ?? 0) + 1);
    return calls.flatMap((made) =>
      this.#results.has(made) ? [] : { call: made, hasTwin: counts.get(markOf(made)) !== 1 },
    );
  }

  /** Each turn's results right after it, `missing` among them, and no other result. Sound messages are not copied. */
  repaired(missing: ReadonlyMap<PastCall, WireResult>): Fields[] {
    const { isModel, parts } = this.#layout;
    const repaired: Fields[] = [];
    let turn: PastCall[] = [];
    let isAtStart = true;
    const takeResults = (): Fields[] => {
      const results = this.#resultsOf(turn, missing);
      turn = [];
      return results;
    };
    const closeTurn = (): void => {
      if (turn.length > 0)
        repaired.push(...(parts ? [{ role: "user", [parts]: takeResults() }] : takeResults()));
    };
    for (const [index, message] of this.#messages.entries()) {
      if (isModel(message)) {
        // Elsewhere one turn may be several messages, as it is where its results have come.
        if (this.#provider === "openai-chat" || (parts && turn.some((made) => missing.has(made))))
          closeTurn();
        if (parts && this.#layout.standIn && repaired.length === 0)
          repaired.push({ role: "user", [parts]: [this.#layout.standIn] });
        // OpenAI refuses a call under its item's id without the reasoning before it, which may have been trimmed off.
        isAtStart &&= message.type === "function_call" && this.#provider === "openai";
        repaired.push(isAtStart && message.id ? without(message, "id") : message);
        for (const made of this.#calls[index] ?? []) turn.push(made);
        continue;
      }
      const own = this.#partsOf(message);
      const others = own.filter((part) => !this.#layout.answers(part));
      isAtStart &&= others.length === 0;
      // Gemini refuses other parts beside the responses, and Bedrock two messages of the user's in a row.
      const takesResults =
        others.length < own.length || (message.role === "user" && this.#provider !== "gemini");
      if (!parts || !takesResults) closeTurn();
      const content = [...takeResults(), ...others];
      if (content.length === own.length && content.every((part, at) => part === own[at]))
        repaired.push(message);
      else if (parts && content.length > 0) repaired.push({ ...message, [parts]: content });
      else if (parts && this.#needsStandIn(repaired.at(-1), this.#messages[index + 1]))
        repaired.push({ role: "user", [parts]: [this.#layout.standIn] });
    }
    closeTurn();
    return repaired;
  }

  #resultsOf(turn: readonly PastCall[], missing: ReadonlyMap<PastCall, WireResult>): Fields[] {
    const found = turn.flatMap((made) => this.#results.get(made) ?? []);
    if (found.length === turn.length && turn.every(({ id }) => id))
      return found.sort((a, b) => a.position - b.position).map(({ part }) => part);
    return turn.flatMap((made): Fields[] => {
      const result = missing.get(made);
      if (!result) return listOf([this.#results.get(made)?.part]);
      return resultMessages(this.#provider, [{ ...made, ...result }]).flatMap((message) =>
        this.#partsOf(message),
      );
    });
  }

  #partsOf(message: Fields): Fields[] {
    const { parts } = this.#layout;
    if (!parts) return [message];
    const content = message[parts];
    return typeof content === "string" ? [{ type: "text", text: content }] : listOf(content);
  }

  #needsStandIn(before: Fields | undefined, after: Fields | undefined): boolean {
    const { standIn, isModel } = this.#layout;
    return standIn !== undefined && [before, after].every((message) => !message || isModel(message));
  }
}
