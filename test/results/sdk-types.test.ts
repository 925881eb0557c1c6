import { generate } from "toolc";
import { expect, test } from "vitest";
import { SDKS } from "../providers/doc-code.js";
import { tsc } from "../support/command.js";
import { compileTools, responseOf, testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";

const tools = await compileTools([contract("look", { attachments: ["*/*"] })]);
const FILES = ["image/png", "application/pdf"].map((mediaType) => ({
  mediaType,
  data: btoa(`${mediaType} bytes`),
}));

const MESSAGE_TYPES = [
  ["openai", "gpt-5", 'import("openai/resources/responses/responses").ResponseInputItem'],
  ["openai-chat", "gpt-5", 'import("openai/resources/chat/completions").ChatCompletionMessageParam'],
  ["anthropic", "claude", 'import("@anthropic-ai/sdk/resources/messages").MessageParam'],
  ["gemini", "gemini-2.5-pro", 'import("@google/genai").Content'],
  ["gemini", "gemini-3-pro", 'import("@google/genai").Content'],
  ["gemini-interactions", "gemini-3-pro", 'import("@google/genai").Interactions.Step'],
  ["bedrock", "claude", 'import("@aws-sdk/client-bedrock-runtime").Message'],
  ["bedrock", "llama", 'import("@aws-sdk/client-bedrock-runtime").Message'],
];

const asSource = (value) =>
  JSON.stringify(value, (_, part) =>
    part instanceof Uint8Array ? `bytes:${btoa(String.fromCharCode(...part))}` : part,
  ).replace(/"bytes:([^"]*)"/g, 'Buffer.from("$1", "base64")');

test("an image and a PDF reach each protocol in messages that its SDK's types take", async () => {
  const look = (_, ctx) => FILES.map(ctx.attach).length;
  const declarations = [];
  for (const [index, [provider, model, type]] of MESSAGE_TYPES.entries()) {
    const task = await testGateway(tools, { look }).open("t", { provider, trace: { model } });
    const { messages } = await task.handle(responseOf([["look"]], { model }, provider));
    const results = asSource(messages.slice(1));
    for (const { data } of FILES) expect(results, provider).toContain(data);
    declarations.push(
      `export const theirs${index}: ${type}[] = ${results};`,
      `export const ours${index}: import("toolc/runtime").ProviderMessage<"${provider}">[] = ${results};`,
    );
  }
  expect(tsc(tempProject({ "messages.ts": declarations.join("\n") }, SDKS))).toBe("");
});

test("`ctx.attach` takes the contract's media types and no others", async () => {
  const root = tempProject(
    {
      "contracts/a.yaml": contract("shoot", { attachments: ["image/*", "application/pdf"] }),
      "contracts/b.yaml": contract("plain"),
      "toolc.yaml": { tests: false },
      "uses.ts": `
import type { PlainContext, ShootContext } from "./generated/index.js";
declare const shoot: ShootContext, plain: PlainContext;
shoot.attach({ mediaType: "image/webp", data: Buffer.alloc(1) });
shoot.attach({ mediaType: "application/pdf", data: "AA==", name: "a.pdf" });
// @ts-expect-error: not listed
shoot.attach({ mediaType: "audio/wav", data: "AA==" });
// @ts-expect-error: it lists none
plain.attach({ mediaType: "image/png", data: "AA==" });
`,
    },
    SDKS,
  );
  await generate({ root });
  expect(tsc(root)).toBe("");
});
