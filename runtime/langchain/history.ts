import { AIMessage, type BaseMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import { REMOVE_ALL_MESSAGES } from "@langchain/langgraph";
import { INTERRUPTED } from "../frameworks/calls.js";
import type { TaskHost } from "../gateway/host.js";
import { type Note, noteOf } from "./note.js";
import { errorMessage, isStandIn } from "./results.js";

/** A response that the gateway has checked, and the tool messages after it. */
export interface Exchange {
  message: AIMessage;
  note: Note;
  /** By call id. */
  results: Map<string, ToolMessage>;
  standIns: ToolMessage[];
}

/** Each message that is not a tool's, with those that are and follow it. */
export function grouped(messages: readonly BaseMessage[]): [BaseMessage, ...ToolMessage[]][] {
  const groups: [BaseMessage, ...ToolMessage[]][] = [];
  for (const message of messages) {
    const last = groups.at(-1);
    if (last && ToolMessage.isInstance(message)) last.push(message);
    else groups.push([message]);
  }
  return groups;
}

/** Undefined if the conversation has gone on since the last response. */
export function currentExchange(messages: readonly BaseMessage[]): Exchange | undefined {
  const group = grouped(messages).at(-1);
  return group && exchangeOf(group);
}

/** The latest response that made this call. */
export function exchangeWith(messages: readonly BaseMessage[], id: string): Exchange | undefined {
  const group = grouped(messages).findLast(([first]) => idsIn(first).includes(id));
  return group && exchangeOf(group);
}

export function idsIn(message: BaseMessage): string[] {
  return AIMessage.isInstance(message) ? (message.tool_calls ?? []).map(({ id = "" }) => id) : [];
}

/** An update that declines what was still waiting when the conversation went on, and gives those calls results. */
export async function abandonEarlier(
  host: TaskHost,
  messages: readonly BaseMessage[],
  by: string,
): Promise<BaseMessage[]> {
  const mended: BaseMessage[] = [];
  let isChanged = false;
  for (const group of grouped(messages)) {
    const { message, note, results } = exchangeOf(group) ?? {};
    const open = message ? idsIn(message).filter((id) => !results?.has(id)) : [];
    const calls = note?.ticket && open.length > 0 ? await host.abandon(note.ticket, by) : [];
    // The others were cut short by an abort.
    const added = (note?.turn.calls ?? [])
      .filter(({ id }) => open.includes(id))
      .map((call) => errorMessage(call, calls.find(({ id }) => id === call.id)?.result ?? INTERRUPTED));
    const [first, ...rest] = group;
    mended.push(first, ...(added.length > 0 ? rest.filter((one) => !isStandIn(one)) : rest), ...added);
    isChanged ||= added.length > 0;
  }
  // A result must follow its call, and an update can only append or replace.
  return isChanged ? [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...mended] : [];
}

function exchangeOf([message, ...rest]: [BaseMessage, ...ToolMessage[]]): Exchange | undefined {
  const note = noteOf(message);
  if (!note) return undefined;
  const results = new Map(rest.filter((one) => !isStandIn(one)).map((one) => [one.tool_call_id, one]));
  return { message: message as AIMessage, note, results, standIns: rest.filter(isStandIn) };
}
