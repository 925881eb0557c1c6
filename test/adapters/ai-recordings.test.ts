import { aiTools } from "toolc/ai";
import { describe, expect, test } from "vitest";
import { toolsFor } from "../providers/recorded-tools.js";
import { corpus, readCorpusLines } from "../support/corpus.js";
import { testGateway } from "../support/gateway.js";
import { PACKAGES, replaying } from "./ai-providers.js";
import { converse } from "./ai-support.js";

/** Which hosts each package is made for. OpenAI's also serves the compatible servers. */
const HOSTS = [
  ["xai", /x\.ai|^xai/],
  ["deepseek", /deepseek/],
  ["groq", /groq/],
  ["mistral", /^mistral$|mistral\.ai/],
  ["openai", /./],
  ["openai-chat", /./],
  ["anthropic", /./],
  ["google", /./],
];

const rows = (corpus ? readCorpusLines("recordings.jsonl") : []).flatMap((row) => {
  const [name] =
    HOSTS.find(([name, host]) => PACKAGES[name][0] === row.protocol && host.test(row.host)) ?? [];
  return name ? [{ ...row, name }] : [];
});
const tools = corpus ? await toolsFor(rows.flatMap((row) => row.expected.calls)) : {};
globalThis.AI_SDK_LOG_WARNINGS = false;

async function opened(row) {
  const offered = [...new Set([Object.keys(tools)[0], ...row.expected.calls.map(({ name }) => name)])];
  const { open, runs } = testGateway(Object.fromEntries(offered.map((name) => [name, tools[name]])));
  return {
    task: await open("t", { provider: row.protocol }),
    ran: () => runs.map(({ tool, input }) => [tool, input]),
  };
}

/** The messages of what one step over the recording throws. */
async function errorsOf(row, options) {
  const { model } = replaying(row.name, [row.payload], row.model ?? "m");
  const all = { model, prompt: "Go.", ...options, stopWhen: () => true };
  const { errors } = await converse(row.form === "stream", all).catch((error) => ({ errors: [error] }));
  return errors.map(({ message }) => message);
}

describe.runIf(corpus)("recordings through the SDK's provider packages", () => {
  test.each(HOSTS.map(([name]) => name))("%s runs just the calls that task.handle runs", async (name) => {
    const own = rows.filter((row) => row.name === name);
    expect(own.length).toBeGreaterThan(30);
    for (const row of own) {
      const label = `${row.path}#${row.index}`;
      const [direct, hosted] = [await opened(row), await opened(row)];
      await direct.task.handle(row.payload);
      const errors = await errorsOf(row, aiTools(hosted.task));
      // The SDK cannot take a few recordings, with or without toolc.
      if (errors.length > 0) expect(errors, label).toEqual(await errorsOf(row, {}));
      expect(hosted.ran(), label).toEqual(errors.length > 0 ? [] : direct.ran());
    }
  });
});
