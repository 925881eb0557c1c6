import { ChatAnthropic } from "@langchain/anthropic";
import { Command, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { toolcMiddleware } from "toolc/langchain";
import { encodeCall } from "toolc/testing";
import { testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";

for (const name of ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"]) process.env[name] = "false";

export function chatModel(provider, baseURL) {
  const common = { model: "m", apiKey: "test", maxRetries: 0 };
  return provider === "anthropic"
    ? new ChatAnthropic({ ...common, anthropicApiUrl: baseURL })
    : new ChatOpenAI({ ...common, useResponsesApi: provider === "openai", configuration: { baseURL } });
}

export const say = (content) => ({ messages: [{ role: "user", content }] });
export const answer = (...types) => new Command({ resume: { decisions: types.map((type) => ({ type })) } });
export const THREAD = { configurable: { thread_id: "c1" } };

/** By the way in which LangChain then reads the model, how to run an agent to its last state. */
export const MODES = {
  invoke: (agent, input) => agent.invoke(input, THREAD),
  async stream(agent, input) {
    let last = {};
    for await (const [mode, value] of await agent.stream(input, {
      ...THREAD,
      streamMode: ["messages", "values"],
    }))
      if (mode === "values") last = { ...last, ...value };
    return last;
  },
  streamEvents: async (agent, input) =>
    (await agent.streamEvents(input, { ...THREAD, version: "v3" })).output,
};

/**
 * A gateway, and a model on loopback that plays `turns`, as `behaviours.ts` writes them. Each `run` has a new agent
 * and a newly opened task, and shares only the checkpointer, which stores bytes.
 */
export async function scene(
  tools,
  turns,
  { provider = "openai", mode = "invoke", executors, ...common } = {},
) {
  const parts = testGateway(tools, executors);
  const open = (id = "t") => parts.open(id, { provider, ...common.task });
  const task = await open();
  const encoded = ([name, input = {}, id]) => ({
    ...(typeof input === "string" ? { name, arguments: input } : encodeCall(task, name, input)),
    ...(id !== undefined && { id }),
  });
  const script = turns
    .map((turn) => (Array.isArray(turn) ? { calls: turn } : turn))
    .map((turn) => ({ ...turn, calls: turn.calls?.map(encoded) }));
  const { client, requests } = await modelServer(provider, script);
  const model = chatModel(provider, client.baseURL);
  const checkpointer = new MemorySaver();
  const agentFor = async (given = {}) => {
    const { id, options = { approver: "ada" }, before = [], after = [], agent } = { ...common, ...given };
    const middleware = [...before, toolcMiddleware(await open(id), options), ...after];
    return createAgent({ model, checkpointer, middleware, ...agent });
  };
  const run = async (input = say("Go."), given = {}) => MODES[mode](await agentFor(given), input);
  return { ...parts, open, model, checkpointer, requests, agentFor, run };
}

export const resultsOf = ({ messages }) => messages.filter(({ type }) => type === "tool");
export const codesOf = (state) =>
  resultsOf(state).map(({ artifact }) => artifact?.error?.code ?? artifact?.state);
export const askedIn = (state) => state.__interrupt__?.flatMap(({ value }) => value.actionRequests);
