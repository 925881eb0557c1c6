import { scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { bodyOf, MODEL_PROVIDERS, refusalOf } from "../support/provider-rules.js";
import { historyFault, read, refusedAll } from "./support.js";

// The loopback servers prove something only if their rules can refuse.
describe.each(MODEL_PROVIDERS)("the rules of %s", (provider) => {
  const calls = ["id_a", "id_b"].map((id) => ({ id, name: "ping", arguments: { host: "x" } }));
  const good = refusedAll(
    read(provider, scriptedResponse(provider, { id: "r", reasoning: "Hm.", text: "Hi.", calls })),
  );
  const edited = (from, to) => historyFault(provider, JSON.parse(JSON.stringify(good).replace(from, to)));

  test("accept a sound history", () => expect(historyFault(provider, good)).toBeUndefined());

  test("refuse a missing result, a stray one, and repeated or blank ids", () => {
    expect(historyFault(provider, good.slice(0, -1))).toBe("calls and results do not pair up");
    expect(historyFault(provider, good.slice(-1))).toBe("calls and results do not pair up");
    expect(edited(/id_b/, "id_c")).toBe("calls and results do not pair up");
    if (provider === "gemini") return;
    expect(edited(/id_b/g, "id_a")).toBe("repeated call id");
    expect(edited(/id_b/g, "")).toBe("a call has no id");
  });

  test("refuse an illegal name, and arguments of the wrong type", () => {
    expect(edited(/"ping"/g, '"a b"')).toBe("illegal tool name");
    expect(edited(/\{"host":"x"\}|"\{\\"host\\":\\"x\\"\}"/, "[1]")).toMatch(/^arguments must be/);
  });

  test("refuse a lost signature, where there is one", () => {
    const rule = provider === "openai-chat" ? undefined : "reasoning lost its signature";
    expect(edited(Buffer.from("signed:Hm.").toString("base64"), "")).toBe(rule);
  });

  test("refuse an empty list of tools", () => {
    const request = { tools: [], config: { tools: [] }, toolConfig: { tools: [] } };
    expect(refusalOf(provider, bodyOf(provider, [], request))).toBe("the tool list is empty");
  });
});

test.each([
  ["openai", { type: "reasoning", encrypted_content: "x" }, "reasoning without its following item"],
  ["openai-chat", { role: "assistant", content: "Hi.", tool_calls: [] }, "tool_calls is empty"],
  ["anthropic", { role: "assistant", content: [{ type: "text", text: " " }] }, "empty content"],
  [
    "anthropic",
    { role: "assistant", content: [{ type: "server_tool_use", id: "s", name: "web", input: {} }] },
    "a server tool is pending",
  ],
  ["gemini", { role: "model", parts: [] }, "empty content"],
  ["gemini-interactions", { type: "model_output" }, "empty content"],
  ["bedrock", { role: "assistant", content: [{ text: "" }] }, "empty content"],
])("%s refuses %j", (provider, message, rule) => expect(historyFault(provider, [message])).toBe(rule));
