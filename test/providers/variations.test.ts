import { encodeCall, scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { brief, compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { CONTRACTS } from "./contracts.js";
import { chatStream, deepFreeze, historyFault, stored } from "./support.js";

const tools = await compileTools([...CONTRACTS, contract("tools.ping")]);

async function start(provider, options) {
  const { open, ran, runs } = testGateway(tools, {}, options);
  return { task: await open("t1", { provider }), open, ran, inputs: () => runs.map(({ input }) => input) };
}

/** What one response leads to in a new task. */
async function handle(provider, response) {
  const { task, ran } = await start(provider);
  const turn = await task.handle(deepFreeze(response));
  return { ...turn, ran: ran(), outcome: [turn.stop?.code ?? turn.next, ...ran()] };
}

const BOTH = [scriptedResponse, scriptedStream];
const PING = { name: "ping", arguments: { host: "x" } };
const chunk = (delta, more) => ({ id: "r1", choices: [{ index: 0, delta, ...more }] });

describe("endings", () => {
  test.each([
    ["openai-chat", "tool_call"],
    ["openai-chat", "tool_use"],
    ["openai-chat", "eos"],
    ["openai-chat", "end_turn"],
    ["anthropic", "end_turn"],
    ["bedrock", "end_turn"],
    ["gemini-interactions", "completed"],
  ])("%s: after %j a whole call runs, and a cut one does not", async (provider, reason) => {
    for (const make of BOTH)
      expect((await handle(provider, make(provider, { calls: [PING], reason }))).outcome).toEqual([
        "continue",
        "ping",
      ]);
    const calls = [{ name: "ping", arguments: '{"host":"x' }];
    expect((await handle(provider, scriptedStream(provider, { calls, reason }))).outcome).toEqual([
      "continue",
    ]);
  });

  test.each([
    ["openai-chat", "tool_calls"],
    ["openai-chat", "tool_call"],
    ["anthropic", "tool_use"],
    ["bedrock", "tool_use"],
    ["gemini-interactions", "requires_action"],
  ])("%s: %j without a call gets a reminder", async (provider, reason) => {
    for (const make of BOTH) {
      const { next, messages } = await handle(provider, make(provider, { text: "Let me look.", reason }));
      expect([next, historyFault(provider, messages)]).toEqual(["continue", undefined]);
      expect(JSON.stringify(messages.at(-1))).toContain("nothing was run");
    }
  });

  test.each(MODEL_PROVIDERS)("%s: an answer with an unknown reason is not done", async (provider) => {
    const response = scriptedResponse(provider, { text: "Hi.", reason: "brand_new" });
    expect((await handle(provider, response)).next).toBe("stop");
  });

  test.each([
    [{ calls: [PING] }, ["continue", "ping"]],
    [{ text: "Hi." }, ["done"]],
    [{}, ["RESPONSE_INCOMPLETE"]],
  ])("Chat: a whole response of %j with a blank reason", async (script, outcome) => {
    const response = scriptedResponse("openai-chat", { ...script, reason: "" });
    expect((await handle("openai-chat", response)).outcome).toEqual(outcome);
  });

  const called = (text, more) =>
    chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "list_depots", arguments: text } }] }, more);
  const [BLANK, NULL] = [{ finish_reason: "" }, { finish_reason: null }];
  const USAGE = { id: "r1", choices: [], usage: { total_tokens: 9 } };

  test.each([
    ["a blank reason on a last chunk", [called("{}", NULL), chunk({}, BLANK)], true],
    ["no reason, and the closing usage", [called("{}"), USAGE], true],
    ["blank reasons, and the closing usage", [called("{}", BLANK), USAGE], true],
    ["a blank reason on every chunk", [called("{}", BLANK), chunk({}, BLANK)], false],
    ["a blank reason beside the call", [chunk({ role: "assistant" }), called("{}", BLANK)], false],
    ["null reasons, and the closing usage", [called("{}", NULL), USAGE], false],
    ["usage before the call", [chunk({ content: "Hm." }), USAGE, called("{}")], false],
    ["usage before the arguments", [called(""), USAGE], false],
  ])("Chat: a stream with %s", async (_, events, runs) => {
    const { ran, response } = await handle("openai-chat", events);
    expect(ran).toEqual(runs ? ["list_depots"] : []);
    expect((await handle("openai-chat", stored(response))).ran).toEqual(ran);
  });

  test("Chat: a router's good reason does not hide that the model was cut off", async () => {
    const events = [called(""), chunk({}, { finish_reason: "tool_calls", native_finish_reason: "length" })];
    expect((await handle("openai-chat", events)).calls.map(brief)).toEqual(["rejected ARGUMENTS_CUT_OFF"]);
  });

  test.each([
    ["openai-chat", { choices: [{ message: { content: null, refusal: "No." }, finish_reason: "stop" }] }],
    [
      "openai",
      {
        status: "completed",
        output: [{ type: "message", role: "assistant", content: [{ type: "refusal", refusal: "No." }] }],
      },
    ],
  ])("%s: a refusal in place of an answer is not done", async (provider, response) => {
    const { outcome, messages } = await handle(provider, response);
    expect([outcome, messages[0].content]).toEqual([
      ["MODEL_REFUSED"],
      [{ type: "refusal", refusal: "No." }],
    ]);
  });

  test("Anthropic: a server timeout ends the loop, and keeps the very blocks that its token continues", async () => {
    const { task } = await start("anthropic");
    const content = [
      { type: "server_tool_use", id: "s1", name: "web_search", input: {} },
      { type: "thinking", thinking: "Hm.", signature: "c2ln" },
    ];
    const timedOut = (resumption) =>
      task.handle({
        content,
        stop_reason: "server_timeout",
        stop_details: { type: "server_timeout", resumption },
      });
    expect(await timedOut({ type: "unavailable" })).toMatchObject({
      stop: { code: "RESPONSE_CUT_OFF" },
      messages: [],
    });
    expect((await timedOut({ type: "available", token: "t" })).messages).toEqual([
      { role: "assistant", content },
    ]);
    expect((await task.handle(scriptedResponse("anthropic", { text: "So." }))).next).toBe("done");
  });
});

describe("null for arguments", () => {
  test.each(MODEL_PROVIDERS)("%s: it is no arguments", async (provider) => {
    const calls = ["list_depots", "ping"].map((name) => ({ name, arguments: "null" }));
    const turn = await handle(provider, scriptedStream(provider, { calls }));
    expect([turn.ran, historyFault(provider, turn.messages)]).toEqual([["list_depots"], undefined]);
    expect(turn.calls[1].result).toContain("host");
  });

  test("it does not run beside arguments without a call", async () => {
    const fragments = [
      { index: 0, id: "a", name: "list_depots", text: "null" },
      { index: 1, text: '{"a":1}' },
    ];
    expect((await handle("openai-chat", chatStream(fragments))).ran).toEqual([]);
  });
});

describe("the echoed turn", () => {
  const text = (value, more) => ({ type: "reasoning.text", index: 0, text: value, ...more });
  const summary = (value) => ({ type: "reasoning.summary", index: 0, summary: value });
  const encrypted = (id) => ({ type: "reasoning.encrypted", index: 0, id, data: id });

  test.each([
    [
      "with a late signature",
      [
        text("a", { signature: "" }),
        text("b"),
        text(undefined, { signature: "s" }),
        text("", { signature: "" }),
      ],
      [text("ab", { signature: "s" })],
    ],
    ["by index", [text("a"), text("x", { index: 1 }), text("b")], [text("ab"), text("x", { index: 1 })]],
    ["by type", [summary("a"), text("x"), summary("b")], [summary("ab"), text("x")]],
    [
      "without an index",
      [text("a", { index: null }), text("b", { index: null })],
      [text("ab", { index: null })],
    ],
    [
      "but not across a signature",
      [text("a", { signature: "s" }), text("b"), text("", { signature: "t" })],
      [text("a", { signature: "s" }), text("b", { signature: "t" })],
    ],
    ["but never encrypted ones", [encrypted("a"), encrypted("b")], [encrypted("a"), encrypted("b")]],
  ])("Chat: reasoning details are joined %s", async (_, pieces, joined) => {
    const events = [
      ...pieces.map((piece) => chunk({ reasoning_details: [piece] })),
      chunk({ content: "Hi." }, { finish_reason: "stop" }),
    ];
    expect((await handle("openai-chat", events)).messages[0].reasoning_details).toEqual(joined);
  });

  test("Chat: a channel and blank placeholders are left out", async () => {
    const call = { id: "a", type: "function", function: { name: "list_depots", arguments: "{}" } };
    const kept = { role: "assistant", content: "", reasoning: "Hm." };
    const message = {
      ...kept,
      channel: "commentary",
      audio: { id: "", data: "" },
      tool_calls: [{ ...call, custom: { name: "", input: "" } }],
    };
    const turn = await handle("openai-chat", { choices: [{ message, finish_reason: "tool_calls" }] });
    expect(turn.messages[0]).toStrictEqual({ ...kept, tool_calls: [call] });
  });

  test("Bedrock: a call loses the type that only responses have", async () => {
    const toolUse = { toolUseId: "a", name: "list_depots", input: {} };
    const message = { role: "assistant", content: [{ toolUse: { ...toolUse, type: "tool_use" } }] };
    const turn = await handle("bedrock", { stopReason: "tool_use", output: { message } });
    expect([turn.ran, turn.messages[0].content]).toStrictEqual([["list_depots"], [{ toolUse }]]);
  });

  test("Responses: encrypted reasoning is that of the item's own event", async () => {
    const events = stored(scriptedStream("openai", { reasoning: "Hm.", text: "Hi." }));
    const [reasoning] = events.at(-1).response.output;
    const { encrypted_content } = reasoning;
    reasoning.encrypted_content = "anew";
    expect((await handle("openai", events)).messages[0]).toMatchObject({ encrypted_content });
  });

  test("Anthropic: a tool search stays, and the call that it led to runs", async () => {
    const content = [
      { type: "server_tool_use", id: "s1", name: "tool_search_tool_regex", input: { pattern: "depot" } },
      {
        type: "tool_search_tool_result",
        tool_use_id: "s1",
        content: { tool_references: [{ type: "tool_reference", tool_name: "list_depots" }] },
      },
      { type: "tool_use", id: "a", name: "list_depots", input: {}, caller: { type: "direct" } },
    ];
    const turn = await handle("anthropic", { content, stop_reason: "tool_use" });
    expect([turn.ran, turn.messages[0].content]).toEqual([["list_depots"], content]);
  });
});

describe("the items of Responses", () => {
  const call = (more) => ({
    type: "function_call",
    call_id: "a",
    name: "list_depots",
    arguments: "{}",
    ...more,
  });
  const answer = { type: "message", role: "assistant", content: [{ type: "output_text", text: "So." }] };
  const completed = (output, listed) => ({ id: "r1", status: "completed", output, tools: listed });
  const own = { type: "function", name: "list_depots" };
  const namespace = (name) => ({ type: "namespace", name, tools: [own] });
  const caller = { type: "program", caller_id: "p" };
  const search = (execution) => ({ type: "tool_search_call", call_id: null, execution, arguments: {} });
  const found = { type: "tool_search_output", call_id: null, execution: "server", tools: [own] };
  const hosted = {
    type: "custom_tool_call",
    call_id: "xs_call_1",
    name: "x_user_search",
    input: "{}",
    status: "completed",
  };
  const shell = { type: "shell_call", call_id: "s", status: "completed" };
  const approval = {
    type: "mcp_approval_request",
    id: "m",
    name: "ask",
    arguments: "{}",
    server_label: "wiki",
  };
  const RUNS = ["continue", "list_depots"];
  const AWAITS = "RESPONSE_AWAITS_CLIENT";

  test.each([
    ["a deferred call", [search("server"), found, call({ namespace: "list_depots" })], [own], RUNS],
    ["our tool in the application's namespace", [call({ namespace: "crm" })], [namespace("crm")], RUNS],
    [
      "the application's tool of the same name",
      [call({ namespace: "crm" })],
      [own, namespace("crm")],
      ["continue"],
    ],
    ["an undeclared namespace", [call({ namespace: "crm" })], [own], ["continue"]],
    [
      "a program's call",
      [{ type: "program", call_id: "p" }, call({ caller, status: "in_progress" })],
      [],
      RUNS,
    ],
    ["a program's cut call", [call({ caller, status: "incomplete" })], [], ["continue"]],
    ["a direct call in progress", [call({ status: "in_progress" })], [], ["continue"]],
    ["a program's result alone", [{ type: "program_output", call_id: "p", result: "1" }], [], ["continue"]],
    ["xAI's own search", [hosted, answer], [{ type: "x_search" }], ["done"]],
    ["a custom tool of such a name", [hosted], [{ type: "custom", name: hosted.name }], ["continue"]],
    [
      "a call that the server ran",
      [call(), { type: "function_call_output", call_id: "a", output: "{}" }, answer],
      [],
      ["done"],
    ],
    [
      "a new call under the id of such a one",
      [call(), { type: "function_call_output", call_id: "a", output: "{}" }, call()],
      [],
      RUNS,
    ],
    [
      "a hosted shell",
      [shell, { type: "shell_call_output", call_id: "s", output: [] }, answer],
      [],
      ["done"],
    ],
    ["a local shell", [shell], [], [AWAITS]],
    ["a computer call", [{ type: "computer_call", call_id: "c" }], [], [AWAITS]],
    ["a search that the client does", [search("client")], [], [AWAITS]],
    ["a request for approval", [answer, approval], [], [AWAITS]],
    ["a request for approval beside a call", [approval, call()], [], [AWAITS, "list_depots"]],
  ])("%s", async (_, output, listed, outcome) => {
    const turn = await handle("openai", completed(output, listed));
    expect(turn.outcome).toEqual(outcome);
    expect(turn.messages.slice(0, output.length)).toEqual(output);
    expect(turn.messages).toHaveLength(output.length + turn.calls.length);
  });

  test("a program's call does not run from a stream that is cut", async () => {
    const item = call({ caller, status: "in_progress" });
    const events = ["added", "done"].map((stage) => ({
      type: `response.output_item.${stage}`,
      output_index: 0,
      item,
    }));
    expect((await handle("openai", events)).ran).toEqual([]);
  });

  test("a task that awaited the application goes on, and no failure is saved", async () => {
    const bundles = [];
    const { task } = await start("openai", { replays: (bundle) => bundles.push(bundle) });
    await task.handle(completed([approval]));
    expect([task.request.tool_choice, (await task.handle(completed([answer]))).next, bundles]).toEqual([
      "auto",
      "done",
      [],
    ]);
  });
});

describe.each(MODEL_PROVIDERS)("%s", (provider) => {
  test.each([
    "functions.stock",
    "default_api:stock",
    "functions.stock:0",
    "stock<|channel|>commentary",
    " stock\n",
  ])("the name %j is the tool's, in the history too", async (name) => {
    const { task, inputs } = await start(provider);
    const calls = [{ ...encodeCall(task, "stock", { sku: "A" }), name }];
    const { messages } = await task.handle(scriptedStream(provider, { calls }));
    expect([inputs(), historyFault(provider, messages)]).toEqual([[{ sku: "A" }], undefined]);
    expect(new Set(JSON.stringify(messages).match(/"name":"[^"]*"/g))).toEqual(new Set(['"name":"stock"']));
  });

  test("a write behind a namespace runs once, however often it is delivered", async () => {
    const { task, ran } = await start(provider);
    const calls = [{ ...encodeCall(task, "reserve", { sku: "A" }), name: "functions.reserve" }];
    const { response } = await task.handle(scriptedResponse(provider, { calls }));
    expect([(await task.handle(stored(response))).calls.map(brief), ran()]).toEqual([
      ["succeeded replayed"],
      ["reserve"],
    ]);
  });

  test("a call in the text gets a reminder, and runs only once it is made", async () => {
    const { task, ran } = await start(provider);
    const text = `<tool_call>${JSON.stringify(PING)}</tool_call>`;
    const { next, messages } = await task.handle(scriptedStream(provider, { text }));
    expect([next, ran(), historyFault(provider, messages)]).toEqual(["continue", [], undefined]);
    expect(JSON.stringify(messages.at(-1))).toContain("You wrote a call to ping as text");
    await task.handle(scriptedResponse(provider, { text, calls: [PING] }));
    expect(ran()).toEqual(["ping"]);
  });
});

test.each(["crm.ping", "tools.ping", "functions.pong"])("the name %j has no one reading", async (name) => {
  const turn = await handle("openai", scriptedResponse("openai", { calls: [{ ...PING, name }] }));
  expect([turn.calls.map(brief), historyFault("openai", turn.messages)]).toEqual([
    ["rejected UNKNOWN_TOOL"],
    undefined,
  ]);
});

test("a name that one of the application's own tools may have is not taken for the gateway's", async () => {
  const extraTools = [{ type: "function", function: { name: "functions_ping", parameters: {} } }];
  const task = await (await start("openai-chat")).open("t2", { provider: "openai-chat", extraTools });
  const turn = await task.handle(
    scriptedResponse("openai-chat", { calls: [{ ...PING, name: "functions.ping" }] }),
  );
  expect(turn.calls.map(brief)).toEqual(["rejected UNKNOWN_TOOL"]);
});

test("a namespace does not reach a tool that the task was not offered", async () => {
  const task = await (await start("openai")).open("t2", { provider: "openai", tools: ["stock"] });
  const turn = await task.handle(
    scriptedResponse("openai", { calls: [{ ...PING, name: "functions.ping" }] }),
  );
  expect(turn.calls.map(brief)).toEqual(["rejected UNKNOWN_TOOL"]);
});

test("calls in the text cost budget, and are only text where no tool may be used", async () => {
  const { task, open } = await start("openai-chat", { budget: { repairs: 1 } });
  const written = () => scriptedResponse("openai-chat", { text: JSON.stringify(PING) });
  expect((await task.handle(written())).next).toBe("continue");
  expect((await task.handle(written())).stop.code).toBe("BUDGET_EXHAUSTED");
  expect((await (await open("t2", { provider: "openai-chat", policy: "none" })).handle(written())).next).toBe(
    "done",
  );
});
