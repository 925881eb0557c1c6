import { createOpenAI } from "@ai-sdk/openai";
import { aiTools } from "toolc/ai";
import { converse } from "../ai-support.js";

export async function play({ open, baseURL, decide }) {
  const model = createOpenAI({ baseURL, apiKey: "test" }).responses("m");
  const messages = [{ role: "user", content: "Go." }];
  for (;;) {
    const { parts } = await converse(true, {
      model,
      messages,
      ...aiTools(await open(), { approver: "ada" }),
    });
    const asked = parts.filter(({ type, isAutomatic }) => type === "tool-approval-request" && !isAutomatic);
    if (asked.length === 0) return;
    const answers = decide(asked.map(({ toolCall }) => toolCall.toolName));
    const content = asked.map(({ approvalId }, index) => ({
      type: "tool-approval-response",
      approvalId,
      approved: answers[index],
    }));
    messages.push({ role: "tool", content });
  }
}
