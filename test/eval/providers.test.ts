import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
import { scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { evaluate } from "../../generator/eval/evaluate.js";
import { modelServer } from "../support/model-server.js";
import { readFiles } from "../support/project.js";
import { call, projectWith, provide, READ, WORDS } from "./support.js";

const KEY = "sk-secret-0123456789";
const ONE = [{ ask: "Where is ord_1?", expect: "get_order" }];
const many = (count) =>
  Array.from({ length: count }, (_, index) => ({ ask: `Ask ${index}`, expect: "get_order" }));
const bearer = { authorization: `Bearer ${KEY}` };
const google = { "x-goog-api-key": KEY };

const APIS = {
  openai: {
    variable: "OPENAI_API_KEY",
    path: "/responses",
    headers: bearer,
    usage: { usage: { input_tokens: 7, output_tokens: 3 } },
    send: (client, body) => client.responses.create({ ...body, instructions: "Be brief." }),
  },
  "openai-chat": {
    variable: "OPENAI_API_KEY",
    path: "/chat/completions",
    headers: bearer,
    usage: { usage: { prompt_tokens: 7, completion_tokens: 3 } },
    send: (client, body) => client.chat.completions.create(body),
  },
  anthropic: {
    variable: "ANTHROPIC_API_KEY",
    path: "/v1/messages",
    headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
    usage: { usage: { input_tokens: 2, cache_read_input_tokens: 5, output_tokens: 3 } },
    send: (client, body) => client.messages.create({ ...body, system: "Be brief." }),
  },
  gemini: {
    variable: "GEMINI_API_KEY",
    path: "/v1beta/models/m:generateContent",
    headers: google,
    usage: { usageMetadata: { promptTokenCount: 7, candidatesTokenCount: 1, thoughtsTokenCount: 2 } },
    send: (client, { contents, tools, toolConfig }) =>
      client.models.generateContent({
        model: "m",
        contents,
        config: { tools, toolConfig, systemInstruction: "Be brief." },
      }),
  },
  "gemini-interactions": {
    variable: "GEMINI_API_KEY",
    path: "/v1beta/interactions",
    headers: google,
    usage: { usage: { total_input_tokens: 7, total_output_tokens: 3 } },
    send: (client, body) => client.interactions.create({ ...body, system_instruction: "Be brief." }),
  },
  bedrock: {
    variable: "AWS_BEARER_TOKEN_BEDROCK",
    path: "/model/m/converse",
    headers: bearer,
    usage: { usage: { inputTokens: 7, outputTokens: 3 } },
    send: (client, body) =>
      client.send(new ConverseCommand({ ...body, modelId: "m", system: [{ text: "Be brief." }] })),
  },
};

test.each(Object.entries(APIS))(
  "%s: a conversation is sent as its SDK sends it, and replays",
  async (provider, api) => {
    const calls = [{ tool: "get_order", input: { order_id: "ord_0" } }];
    const root = projectWith([{ ...ONE[0], earlier: [{ ask: "And ord_0?", calls, answer: "Paid." }] }]);
    const turns = [{ ...call("get_order", { order_id: "1" }), reasoning: "Hm." }, READ];
    const server = await provide(
      turns.map((turn) => ({ raw: { ...scriptedResponse(provider, turn), ...api.usage } })),
      provider,
    );
    const { report } = await server.run(root, { system: "Be brief.", env: { [api.variable]: KEY } });
    expect(report).toMatchObject({
      passed: 1,
      tokens: { input: 14, output: 6 },
      rates: { repaired: { count: 1 } },
    });
    expect(server.requests[1]).toMatchObject({ url: api.path, headers: api.headers });

    const official = await modelServer(provider, [READ]);
    await api.send(official.client, server.requests[1].body);
    const { generationConfig: _, ...sent } = official.requests[0];
    expect(server.requests[1].body).toEqual(sent);

    server.close();
    const again = await server.run(root, { system: "Be brief." });
    expect(again.report).toEqual({ ...report, requests: { sent: 0, cached: 2 } });
    expect(JSON.stringify(readFiles(root))).not.toContain(KEY);
  },
);

test("Bedrock requests are signed with the usual AWS variables", async () => {
  const { run, requests } = await provide([READ], "bedrock");
  const env = {
    AWS_ACCESS_KEY_ID: "AKID",
    AWS_SECRET_ACCESS_KEY: KEY,
    AWS_SESSION_TOKEN: "token",
    AWS_REGION: "eu-west-1",
  };
  await run(projectWith(ONE), { env, model: "vendor.model:0" });
  expect(requests[0].url).toBe("/model/vendor.model%3A0/converse");
  expect(requests[0].headers["x-amz-security-token"]).toBe("token");
  expect(requests[0].headers.authorization).toMatch(
    /^AWS4-HMAC-SHA256 Credential=AKID\/\d{8}\/eu-west-1\/bedrock\//,
  );
});

test("the address may come from the SDK's variable, and may end in the version", async () => {
  const { run, baseUrl, requests } = await provide([READ], "anthropic");
  await run(projectWith(ONE), {
    baseUrl: undefined,
    env: { ANTHROPIC_BASE_URL: `${baseUrl}/proxy/v1/?team=a` },
  });
  expect(requests.map(({ url }) => url)).toEqual(["/proxy/v1/messages?team=a"]);
});

test("without a key or an address, nothing is sent", async () => {
  const options = { root: projectWith(ONE), provider: "openai", model: "m", env: {} };
  await expect(evaluate(options)).rejects.toThrow("OPENAI_API_KEY is not set");
});

test("params are merged beside the tool choice", async () => {
  const { run, requests } = await provide([READ], "gemini-interactions");
  await run(projectWith(ONE), { params: { generation_config: { seed: 1 } } });
  expect(requests[0].body.generation_config).toEqual({ seed: 1, tool_choice: "validated" });
});

describe("the cache", () => {
  test("keeps each repetition, and asks only for what is new", async () => {
    const root = projectWith(ONE);
    const { run } = await provide([READ, WORDS, READ]);
    expect((await run(root, { repeat: 2, concurrency: 1 })).report.requests).toEqual({ sent: 2, cached: 0 });
    const { report } = await run(root, { repeat: 3 });
    expect(report.requests).toEqual({ sent: 1, cached: 2 });
    expect(report.results[0].runs.map(({ passed }) => passed)).toEqual([true, false, true]);
    expect((await run(root, { model: "other" })).report.requests).toEqual({ sent: 1, cached: 0 });
    expect((await run(root, { cache: false })).report.requests).toEqual({ sent: 1, cached: 0 });
  });

  test("is a folder to commit, if one is named", async () => {
    const root = projectWith(ONE);
    await (await provide([READ])).run(root, { cache: "evals/answers" });
    expect(readdirSync(join(root, "evals/answers"))).toEqual([expect.stringMatching(/^\w+\.json$/)]);
    expect(readdirSync(root)).not.toContain(".toolc");
  });
});

test("no more requests are under way than `concurrency` allows", async () => {
  let [open, most] = [0, 0];
  const { run } = await provide(async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 50));
    open--;
    return READ;
  });
  const progress = [];
  await run(projectWith(many(9)), { concurrency: 3, onProgress: (...counts) => progress.push(counts) });
  expect(most).toBe(3);
  expect(progress.at(-1)).toEqual([9, 9]);
});

describe("a provider's trouble", () => {
  test("a 429 is waited out", async () => {
    const { run, requests } = await provide([{ status: 429, headers: { "retry-after": "1" } }, READ]);
    expect((await run(projectWith(ONE))).report).toMatchObject({ passed: 1, unanswered: 0 });
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(990);
  });

  test.each([
    ["a 503", { status: 503 }],
    ["a reset", { reset: true }],
    ["a page for an answer", { status: 200, text: "<html>" }],
    ["an error under a 200", { raw: { error: { message: "Overloaded" } } }],
    ["a response that failed", { ...WORDS, reason: "error" }],
  ])("%s is tried again", async (_, trouble) => {
    const { run } = await provide([trouble, READ]);
    expect((await run(projectWith(ONE))).report).toMatchObject({ passed: 1, unanswered: 0 });
  });

  test("what stays unanswered is neither scored nor cached", async () => {
    const root = projectWith(many(2));
    const { run } = await provide([READ, { status: 400, text: `Too long for ${KEY}` }, READ]);
    const { ok, report } = await run(root, { concurrency: 1, min: 1, env: { OPENAI_API_KEY: KEY } });
    expect(ok).toBe(false);
    expect(report).toMatchObject({
      unanswered: 1,
      belowMin: false,
      confusions: [],
      rates: { passed: { count: 1, of: 1 } },
    });
    expect(report.results[1].runs[0].unanswered).toMatch(/400: Too long for \[redacted\]$/);
    expect((await run(root)).report).toMatchObject({ passed: 2, requests: { sent: 1, cached: 1 } });
  });

  test("a spent quota ends the run soon", async () => {
    const { run, requests } = await provide([{ status: 429, headers: { "retry-after": "86400" } }]);
    expect((await run(projectWith(many(50)), { concurrency: 1 })).report.unanswered).toBe(50);
    expect(requests).toHaveLength(4);
  });

  test.each([401, 404, 307])("a %i stops the run, and no redirect is followed", async (status) => {
    const { run, requests } = await provide([{ status, headers: { location: "/elsewhere" }, text: KEY }]);
    const failure = run(projectWith(many(9)), { concurrency: 1, env: { OPENAI_API_KEY: KEY } });
    await expect(failure).rejects.toThrow(`answered ${status}: [redacted]\nCheck`);
    expect(requests).toHaveLength(1);
  });
});
