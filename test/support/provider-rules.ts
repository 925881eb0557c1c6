// What each provider refuses in a request, written from its documentation. It shares no code with the runtime.
// Each function throws where the provider would answer 400.

function need(condition, rule) {
  if (!condition) throw new Error(rule);
}

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const hasText = (value) => typeof value === "string" && value.trim() !== "";
const matches = (pattern, value) => typeof value === "string" && pattern.test(value);
const NAME_64 = /^[A-Za-z0-9_-]{1,64}$/;
const NAME_128 = /^[A-Za-z0-9_-]{1,128}$/;
const GEMINI_NAME = /^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$/;

function checkTools(tools, choice, namesOf, pattern) {
  need(tools === undefined || tools.length > 0, "the tool list is empty");
  need(tools !== undefined || choice === undefined, "a tool choice needs tools");
  const names = (tools ?? []).flatMap(namesOf);
  for (const name of names) need(matches(pattern, name), "illegal tool name");
  need(new Set(names).size === names.length, "repeated tool name");
}

function checkPairs(callIds, resultIds) {
  need(callIds.every(hasText), "a call has no id");
  need(new Set(callIds).size === callIds.length, "repeated call id");
  need(JSON.stringify(callIds) === JSON.stringify(resultIds), "calls and results do not pair up");
}

/** For a flat history: each run of calls is answered before anything else is said. */
function checkRuns(items, callId, resultId, isUser) {
  let calls = [];
  let results = [];
  for (const item of [...items, undefined]) {
    const answers = item && resultId(item) !== undefined;
    if (!item || isUser(item) || (!answers && results.length > 0)) {
      checkPairs(calls, results);
      calls = [];
      results = [];
    }
    if (answers) results.push(resultId(item));
    else if (item && callId(item) !== undefined) calls.push(callId(item));
  }
}

function parses(text) {
  try {
    return isMap(JSON.parse(text));
  } catch {
    return false;
  }
}

function openai({ input, tools, tool_choice }) {
  checkTools(tools, tool_choice, (tool) => (tool.type === "function" ? [tool.name] : []), NAME_128);
  for (const tool of tools ?? [])
    need(tool.type !== "function" || typeof tool.strict === "boolean", "no strict");
  const isCall = (item) => item?.type === "function_call" || item?.type === "custom_tool_call";
  const isResult = (item) => item.type === "function_call_output" || item.type === "custom_tool_call_output";
  input.forEach((item, index) => {
    const next = input[index + 1];
    need(!("parsed_arguments" in item) && !("created_by" in item), "unknown parameter");
    if (item.type === "reasoning") {
      need(next && next.role !== "user" && !isResult(next), "reasoning without its following item");
      need(hasText(item.encrypted_content), "reasoning lost its signature");
    }
    if (item.role) need(item.content.length > 0, "empty content");
    if (isCall(item)) need(matches(NAME_128, item.name), "illegal tool name");
    if (item.type === "function_call") need(typeof item.arguments === "string", "arguments must be text");
    if (isResult(item))
      need(
        (typeof item.output === "string" || item.output[0].type === "input_text") &&
          item.call_id.length <= 64,
        "bad result",
      );
  });
  checkRuns(
    input,
    (item) => (isCall(item) ? (item.call_id ?? "") : undefined),
    (item) => (isResult(item) ? item.call_id : undefined),
    (item) => item.role === "user",
  );
}

function chat({ messages, tools, tool_choice }) {
  checkTools(tools, tool_choice, (tool) => [(tool.function ?? tool.custom).name], NAME_64);
  let calls = [];
  let results = [];
  for (const message of messages) {
    if (message.role === "tool") {
      need(typeof message.content === "string", "bad result");
      results.push(message.tool_call_id);
      continue;
    }
    checkPairs(calls, results);
    need(message.tool_calls?.length !== 0, "tool_calls is empty");
    need(!message.function_call, "a legacy call has no result");
    need(message.tool_calls || message.content?.length > 0, "empty content");
    for (const call of message.tool_calls ?? []) {
      need(matches(NAME_64, call[call.type]?.name), "illegal tool name");
      need(call.type === "custom" || parses(call.function.arguments), "arguments must be an object");
    }
    calls = (message.tool_calls ?? []).map((call) => call.id);
    results = [];
  }
  checkPairs(calls, results);
}

function anthropic({ messages, tools, tool_choice }) {
  checkTools(tools, tool_choice, (tool) => [tool.name], NAME_128);
  need(["auto", "none", undefined].includes(tool_choice?.type), "forced tool use");
  need((tools ?? []).filter((tool) => tool.strict).length <= 20, "too many strict tools");
  const everyId = [];
  let calls = [];
  messages.forEach(({ role, content }, index) => {
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    need(blocks.length > 0, "empty content");
    need(!blocks.at(-1).type.endsWith("thinking"), "reasoning without its following item");
    const results = blocks.filter((block) => block.type === "tool_result");
    checkPairs(
      calls,
      results.map((block) => block.tool_use_id),
    );
    need(
      results.every((block, at) => blocks[at] === block && role === "user"),
      "results must come first",
    );
    for (const block of blocks) {
      if (block.type === "text") need(hasText(block.text), "empty content");
      if (block.type === "thinking") need(hasText(block.signature), "reasoning lost its signature");
      if (block.type === "tool_result") need(!("is_error" in block && "status" in block), "bad result");
      if (block.type.endsWith("tool_use")) {
        need(matches(/^[A-Za-z0-9_-]+$/, block.id), "a call has no id");
        need(matches(NAME_128, block.name), "illegal tool name");
        need(isMap(block.input), "arguments must be an object");
        need(!everyId.includes(block.id), "repeated call id");
        everyId.push(block.id);
      }
      if (block.type === "server_tool_use" && !blocks.some((other) => other.tool_use_id === block.id)) {
        const later = messages[index + 1];
        const resumes = later?.role !== "user" || [...later.content].every((it) => it.type === "tool_result");
        need(resumes, "a server tool is pending");
      }
    }
    calls = blocks.filter((block) => block.type === "tool_use").map((block) => block.id);
  });
  checkPairs(calls, []);
}

function gemini({ contents, tools, toolConfig }) {
  checkTools(
    tools,
    toolConfig,
    (tool) => (tool.functionDeclarations ?? []).map(({ name }) => name),
    GEMINI_NAME,
  );
  need(!toolConfig || tools.some((tool) => tool.functionDeclarations?.length), "a tool choice needs tools");
  const labels = (list) => list.map(({ id, name }, at) => `${id ?? at} ${name}`);
  let calls = [];
  for (const { parts } of contents) {
    need(parts?.length > 0, "empty content");
    for (const part of parts) need(part.text !== "" || part.thoughtSignature, "empty content");
    const results = parts.flatMap((part) => part.functionResponse ?? []);
    checkPairs(labels(calls), labels(results));
    for (const { response } of results) {
      need(isMap(response) && !JSON.stringify(response).includes('"$ref":'), "bad result");
    }
    const called = parts.filter((part) => part.functionCall);
    need(called.length === 0 || hasText(called[0].thoughtSignature), "reasoning lost its signature");
    calls = called.map((part) => part.functionCall);
    for (const call of calls) {
      need(matches(GEMINI_NAME, call.name), "illegal tool name");
      need(call.args === undefined || isMap(call.args), "arguments must be an object");
      need(!call.partialArgs && !call.willContinue, "unknown parameter");
    }
  }
  checkPairs(labels(calls), []);
}

function interactions({ input, tools, generation_config }) {
  const names = (tool) => (tool.type === "function" ? [tool.name] : []);
  checkTools(tools, generation_config?.tool_choice, names, GEMINI_NAME);
  for (const step of input) {
    if (step.type === "thought") need(hasText(step.signature), "reasoning lost its signature");
    if (step.type === "model_output") need(step.content?.length > 0, "empty content");
    if (step.type === "function_result") need(step.result !== undefined, "bad result");
    if (step.type === "function_call") {
      need(matches(GEMINI_NAME, step.name), "illegal tool name");
      need(isMap(step.arguments), "arguments must be an object");
    }
  }
  checkRuns(
    input,
    (step) => (step.type === "function_call" ? (step.id ?? "") : undefined),
    (step) => (step.type === "function_result" ? step.call_id : undefined),
    (step) => step.type === "user_input",
  );
}

function bedrock({ messages, toolConfig }) {
  checkTools(toolConfig?.tools, toolConfig, (tool) => (tool.toolSpec ? [tool.toolSpec.name] : []), NAME_64);
  need(!toolConfig?.toolChoice || toolConfig.toolChoice.auto, "forced tool use");
  let calls = [];
  for (const { content } of messages) {
    need(content.length > 0, "empty content");
    need(!content.at(-1).reasoningContent, "reasoning without its following item");
    const results = content.flatMap((block) => block.toolResult ?? []).filter((result) => !result.type);
    checkPairs(
      calls,
      results.map((result) => result.toolUseId),
    );
    for (const { json } of results.flatMap((result) => result.content)) {
      need(json === undefined || (isMap(json) && !JSON.stringify(json).includes('"__type":')), "bad result");
    }
    for (const { text, toolUse, reasoningContent, ...rest } of content) {
      need(
        [text, toolUse, reasoningContent, ...Object.values(rest)].filter((it) => it !== undefined).length ===
          1,
        "empty content",
      );
      if (text !== undefined) need(hasText(text), "empty content");
      if (reasoningContent?.reasoningText) {
        need(hasText(reasoningContent.reasoningText.signature), "reasoning lost its signature");
      }
      if (!toolUse) continue;
      need(toolConfig, "tool blocks need toolConfig");
      need(matches(/^[A-Za-z0-9_.:-]{1,64}$/, toolUse.toolUseId), "a call has no id");
      need(matches(NAME_64, toolUse.name), "illegal tool name");
      need(isMap(toolUse.input), "arguments must be an object");
    }
    calls = content.flatMap(({ toolUse }) => (toolUse && !toolUse.type ? [toolUse.toolUseId] : []));
  }
  checkPairs(calls, []);
}

const RULES = {
  openai,
  "openai-chat": chat,
  anthropic,
  gemini,
  "gemini-interactions": interactions,
  bedrock,
};

export const MODEL_PROVIDERS = Object.keys(RULES);

/** The rule that the body of an HTTP request breaks, or undefined. */
export function refusalOf(provider, body) {
  try {
    RULES[provider](body);
    return undefined;
  } catch (error) {
    return error.message;
  }
}

/** The body that the provider's SDK would send for a history and `task.request`. */
export function bodyOf(provider, history, request) {
  const field =
    { openai: "input", "gemini-interactions": "input", gemini: "contents" }[provider] ?? "messages";
  return { [field]: history, ...(provider === "gemini" ? request.config : request) };
}
