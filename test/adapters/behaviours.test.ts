import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encodeCall } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { compileShared } from "../gateway/contracts.js";
import { testGateway } from "../support/gateway.js";
import { modelServer } from "../support/model-server.js";
import { repository } from "../support/project.js";
import { resultsIn } from "./ai-support.js";
import { BEHAVIOURS } from "./behaviours.js";

const tools = await compileShared();

const page = readFileSync(join(repository, "docs/reference/adapters.md"), "utf8");
const [[, ...WAYS], , ...ROWS] = page
  .slice(page.indexOf("## What holds through each way in"))
  .split("\n")
  .filter((line) => line.startsWith("|"))
  .map((line) =>
    line
      .slice(1, -1)
      .split("|")
      .map((cell) => cell.trim()),
  );

/** A framework's own words are not JSON. */
function codeOf(result) {
  const text = typeof result === "string" ? result : result[0].text;
  return text.startsWith("{") ? (JSON.parse(text).error?.code ?? "ok") : text;
}

/** Plays a behaviour through one of `ways/`, whose `play` holds a whole conversation with the model at `baseURL`. */
async function observe(way, { turns, executors = {}, gateway: options, task: taskOptions, approve }) {
  const ran = [];
  const recorded = Object.keys(tools).map((tool) => [
    tool,
    async (...given) => {
      try {
        return await (executors[tool]?.(...given) ?? {});
      } finally {
        ran.push(tool);
      }
    },
  ]);
  const parts = testGateway(tools, Object.fromEntries(recorded), options);
  const open = () => parts.open("t", { provider: "openai", ...taskOptions });
  const task = await open();
  const encoded = ([name, input = {}]) =>
    typeof input === "string" ? { name, arguments: input } : encodeCall(task, name, input);
  const script = turns
    .map((turn) => (Array.isArray(turn) ? { calls: turn } : turn))
    .map((turn) => ({ ...turn, calls: turn.calls?.map(encoded) }));
  const { client, requests } = await modelServer("openai", script);
  const asked = [];
  const ranBeforeAsking = [];
  const decide = (names) => {
    if (asked.length === 0) ranBeforeAsking.push(...ran);
    const before = asked.flat().length;
    asked.push(names);
    return names.map((_, index) => approve?.[before + index] ?? true);
  };
  const { play } = await import(`./ways/${way}.ts`);
  await play({ open, gateway: parts.gateway, baseURL: client.baseURL, decide });
  const stop = (await open()).stop?.code;
  return {
    ran,
    asked,
    ranBeforeAsking,
    stop,
    codes: resultsIn(requests.at(-1)).map(codeOf),
    requests: requests.length,
    reachedTheEnd: requests.length === turns.length,
    wasNoticed: requests.length > 1 || stop !== undefined,
  };
}

test("the docs' table has a row for each behaviour", () => {
  expect(ROWS.map(([name]) => name)).toEqual(Object.keys(BEHAVIOURS));
});

describe.each(WAYS)("%s", (heading) => {
  const way = /(\w+)`/.exec(heading)[1];
  const cells = ROWS.map(([name, ...row]) => [name, row[WAYS.indexOf(heading)]]);

  test.each(cells)("%s: %s", async (name, cell) => {
    const observed = expect(await observe(way, BEHAVIOURS[name]));
    (cell.startsWith("Yes") ? observed : observed.not).toMatchObject(BEHAVIOURS[name].expected);
  });
});
