// One question through toolc or through the AI SDK, each with one turn to repair a refused call.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import OpenAI from "openai";
import { z } from "zod";
import { generate, importTools } from "../../dist/index.js";
import { createGateway, memoryLedger } from "../../dist/runtime.js";
import type { ListedTool } from "./corpus.js";
import { REPOSITORY, write } from "./project.js";
import type { Row } from "./questions.js";

export const PROTOCOLS = ["openai-chat", "openai", "anthropic"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface Server {
  url: string;
  model: string;
}

export interface Outcome {
  /** The first call that reached an executor, with the input as the executor got it. */
  ran?: { tool: string; input: unknown };
  /** Why each turn's call did not. */
  refusals: string[];
  /** Through toolc: the state or the error of every call. */
  endings?: string[];
  tokens: number;
}

const TURNS = 2;
const MAX_TOKENS = 400;
const ANSWERS = join(REPOSITORY, "bench/node_modules/.cache/answers");

/** The model is asked at temperature 0, and slowly, so an answer is kept. */
async function rememberingFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const file = join(ANSWERS, createHash("sha256").update(`${url} ${init?.body}`).digest("hex"));
  if (!existsSync(file)) {
    // llama-server closes a connection after a stream, without saying so.
    const response = await fetch(url, init).catch(() => fetch(url, init));
    const { status, headers } = response;
    mkdirSync(ANSWERS, { recursive: true });
    const answer = { status, type: headers.get("content-type"), text: await response.text() };
    writeFileSync(file, JSON.stringify({ request: init?.body, ...answer }));
  }
  const { status, type, text } = JSON.parse(readFileSync(file, "utf8"));
  return new Response(text, { status, headers: { "content-type": type } });
}

/** llama-server answers 500 where it cannot parse the call that its model wrote. Any other failure ends the run. */
function unparsed(error: unknown): string {
  if (!/failed to parse/i.test(String(error))) throw error;
  return "UNPARSED_BY_SERVER";
}

/** Imports and compiles a question's tools, in a folder of their own. */
async function compile(project: string, listed: ListedTool[]) {
  const root = join(project, createHash("sha256").update(JSON.stringify(listed)).digest("hex"));
  if (!existsSync(root)) {
    write(root, "tools.json", JSON.stringify({ tools: listed }));
    write(root, "toolc.yaml", `providers: [${PROTOCOLS}]\ntests: false\nexecutors: false\n`);
    await importTools({ root, file: "tools.json" });
    await generate({ root });
  }
  return (await import(pathToFileURL(join(root, "generated/index.ts")).href)).tools;
}

/** The server that TOOLC_MODEL_URL and TOOLC_MODEL name. Without one, the benchmark ends. */
export function modelServer(): Server {
  const { TOOLC_MODEL_URL: url, TOOLC_MODEL: model } = process.env;
  if (url && model) return { url, model };
  console.log("Left out: set TOOLC_MODEL_URL and TOOLC_MODEL.");
  process.exit();
}

/** One request through the protocol's official SDK. */
export function ask({ url, model }: Server, provider: Protocol, messages: object[], fields: object) {
  const options = { apiKey: "none", fetch: rememberingFetch, maxRetries: 0 };
  const openai = new OpenAI({ ...options, baseURL: `${url}/v1` });
  const request = { model, temperature: 0, ...fields };
  if (provider === "openai")
    return openai.responses.create({ ...request, input: messages, max_output_tokens: MAX_TOKENS });
  const endpoint =
    provider === "anthropic" ? new Anthropic({ ...options, baseURL: url }).messages : openai.chat.completions;
  return endpoint.create({ ...request, messages, max_tokens: MAX_TOKENS });
}

export async function throughToolc(
  server: Server,
  project: string,
  row: Row,
  provider: Protocol = "openai-chat",
  stream = false,
): Promise<Outcome> {
  const outcome: Outcome = { refusals: [], tokens: 0 };
  const tools = await compile(project, row.tools);
  const executorOf = (name: string) => ({
    run(input: unknown) {
      outcome.ran ??= { tool: name, input };
      return "Done.";
    },
  });
  const executors = Object.fromEntries(Object.keys(tools).map((name) => [name, executorOf(name)]));
  const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
  const task = await gateway.task({ provider, conversation: "c", id: "t", principal: { id: "u" } });

  const messages = [{ role: "user", content: row.ask }];
  try {
    for (let turns = 0; turns < TURNS && !outcome.ran; turns++) {
      const answer = await ask(server, provider, messages, { stream, ...task.request });
      const { next, calls, stop, response, ...turn } = await task.handle(answer);
      outcome.tokens += response.usage?.total_tokens ?? 0;
      outcome.endings = [
        ...(outcome.endings ?? []),
        ...calls.map(({ state, error }) => error?.code ?? state),
      ];
      if (next === "done" || outcome.ran) break;
      // An answer in words may be too long for this run, and is no lost call.
      if (calls.length > 0 || !stop) outcome.refusals.push(calls[0]?.error?.code ?? "CALL_IN_TEXT");
      if (stop) break;
      messages.push(...turn.messages);
    }
  } catch (error) {
    outcome.refusals.push(unparsed(error));
  }
  return outcome;
}

export async function throughAiSdk({ url, model }: Server, row: Row): Promise<Outcome> {
  const outcome: Outcome = { refusals: [], tokens: 0 };
  const toolOf = ({ name, description, inputSchema }: ListedTool) => {
    const schema = z.fromJSONSchema(inputSchema);
    const validate = (value: unknown) => {
      const { success, data, error } = schema.safeParse(value);
      return success ? { success, value: data } : { success, error };
    };
    const execute = (input: unknown) => {
      outcome.ran ??= { tool: name, input };
      return "Done.";
    };
    return tool({ description, inputSchema: jsonSchema(inputSchema, { validate }), execute });
  };
  try {
    await generateText({
      model: createOpenAI({ baseURL: `${url}/v1`, apiKey: "none", fetch: rememberingFetch }).chat(model),
      prompt: row.ask,
      tools: Object.fromEntries(row.tools.map((listed) => [listed.name, toolOf(listed)])),
      temperature: 0,
      maxOutputTokens: MAX_TOKENS,
      maxRetries: 0,
      stopWhen: [stepCountIs(TURNS), () => outcome.ran !== undefined],
      onStepFinish({ toolCalls, text, usage }) {
        outcome.tokens += usage.totalTokens ?? 0;
        if (outcome.ran) return;
        if (toolCalls.length > 0) outcome.refusals.push(toolCalls[0].error?.name ?? "CUT_OFF");
        else if (text.includes("<tool_call>")) outcome.refusals.push("CALL_IN_TEXT");
      },
    });
  } catch (error) {
    outcome.refusals.push(unparsed(error));
  }
  return outcome;
}
