import { MemorySaver } from "@langchain/langgraph";
import { createAgent } from "langchain";
import { toolcMiddleware } from "toolc/langchain";
import { answer, askedIn, chatModel, say, THREAD } from "../langchain-support.js";

export async function play({ open, baseURL, decide }) {
  const [model, checkpointer] = [chatModel("openai", baseURL), new MemorySaver()];
  let input = say("Go.");
  for (;;) {
    const middleware = [toolcMiddleware(await open(), { approver: "ada" })];
    const asked = askedIn(await createAgent({ model, checkpointer, middleware }).invoke(input, THREAD));
    if (!asked) return;
    input = answer(...decide(asked.map(({ name }) => name)).map((yes) => (yes ? "approve" : "reject")));
  }
}
