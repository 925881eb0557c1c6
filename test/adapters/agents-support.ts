import {
  Agent,
  OpenAIChatCompletionsModel,
  OpenAIResponsesModel,
  RunState,
  run,
  setTracingDisabled,
} from "@openai/agents";
import { agentTools } from "toolc/agents";
import { encodeCall } from "toolc/testing";
import { testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";

setTracingDisabled(true);

export const DONE = { text: "Done." };
export const MAIL = ["send", { to: "ann" }];
export const refund = (cents) => ["refund", { cents }];

export const MODES = ["openai", "openai-chat"].flatMap((provider) =>
  [false, true].map((stream) => ({ provider, stream })),
);

/** Runs the SDK's loop to its end, or to an interruption. */
export async function converse(stream, agent, input, options = {}) {
  const result = await run(agent, input, { ...options, stream });
  if (stream) {
    for await (const _ of result);
    await result.completed;
  }
  return result;
}

/** The SDK's real model, pointed at a loopback server that plays `turns`. */
export async function scriptedModel(provider, turns) {
  const { client, requests } = await modelServer(provider, turns);
  const Model = provider === "openai" ? OpenAIResponsesModel : OpenAIChatCompletionsModel;
  return { model: new Model(client, "m"), client, requests };
}

/**
 * A gateway and a model. In `turns`, a list stands for a turn's calls, each `[name, input or its very text]`.
 * `change` gets what `agentTools` returned, and returns more of the agent's options.
 */
export async function scene(tools, { provider, stream }, turns, { executors, change, ...options } = {}) {
  const parts = testGateway(tools, executors);
  const open = (id = "t") => parts.open(id, { provider });
  const task = await open();
  const encoded = ([name, input = {}]) =>
    typeof input === "string" ? { name, arguments: input } : encodeCall(task, name, input);
  const script = turns
    .map((turn) => (Array.isArray(turn) ? { calls: turn } : turn))
    .map((turn) => ({
      ...turn,
      calls: turn.calls?.map((call) => (Array.isArray(call) ? encoded(call) : call)),
    }));
  const { model, requests } = await scriptedModel(provider, script);
  const newAgent = async (id) => {
    const own = agentTools(await open(id), { model, ...options });
    return new Agent({ name: "a", ...own, ...change?.(own, model) });
  };
  const start = async (input = "Go.", more = {}, id = "t") =>
    converse(stream, await newAgent(id), input, more);
  /** Takes a saved state up with a new task and agent. An answer is "approve", "reject" or undefined. */
  const resume = async (saved, answers, id = "t") => {
    const agent = await newAgent(id);
    const state = await RunState.fromString(agent, String(saved));
    for (const [index, item] of state.getInterruptions().entries())
      if (answers[index]) state[answers[index]](item);
    return converse(stream, agent, state);
  };
  return { ...parts, open, model, requests, newAgent, start, resume };
}

/** A `change` that gives one tool other members. */
export const changing = (name, members) => (own) => ({
  tools: own.tools.map((tool) => (tool.name === name ? { ...tool, ...members(tool) } : tool)),
});

/** The calls of a request, by name, and its results, as "=". */
export const shapeOf = ({ input, messages }) =>
  (input ?? messages).flatMap((item) => {
    if (item.type === "function_call_output" || item.role === "tool") return "=";
    return item.type === "function_call"
      ? item.name
      : (item.tool_calls?.map((call) => call.function.name) ?? []);
  });
