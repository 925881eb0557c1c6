import { Agent, ModelBehaviorError, OpenAIResponsesModel, RunState } from "@openai/agents";
import OpenAI from "openai";
import { agentTools } from "toolc/agents";
import { converse } from "../agents-support.js";

export async function play({ open, baseURL, decide }) {
  const model = new OpenAIResponsesModel(new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 }), "m");
  const newAgent = async () =>
    new Agent({ name: "a", ...agentTools(await open(), { model, approver: "ada" }) });
  try {
    let result = await converse(true, await newAgent(), "Go.");
    while (result.interruptions.length > 0) {
      const agent = await newAgent();
      const state = await RunState.fromString(agent, result.state.toString());
      const asked = state.getInterruptions();
      const answers = decide(asked.map(({ name }) => name));
      for (const [index, item] of asked.entries()) state[answers[index] ? "approve" : "reject"](item);
      result = await converse(true, agent, state);
    }
  } catch (error) {
    // The SDK's Responses model throws on a response that was cut off.
    if (!(error instanceof ModelBehaviorError && error.message.includes("incomplete"))) throw error;
  }
}
