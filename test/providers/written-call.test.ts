import { expect, test } from "vitest";
import { findWrittenCall } from "../../runtime/providers/written-call.js";

const OFFERED = new Set(["stock", "ping"]);
const CALL = '{"name": "stock", "arguments": {"sku": "A"}}';

test.each([
  CALL,
  `[${CALL}]`,
  `\`${CALL}\``,
  `I will check. ${CALL}`,
  `I will check.\n\`\`\`json\n${JSON.stringify(JSON.parse(CALL), null, 2)}\n\`\`\`\nOne moment.`,
  `<think>Maybe ${CALL}</think>`,
  '{"name": "stock", "arguments": {"sku": "A',
  "{'name': 'stock', 'parameters': {'sku': 'A'}}",
  '{"arguments": {"sku": "A"}, "name": "stock"}',
  '{"type":"function","function":{"name":"functions.stock","arguments":"{}"}}',
  '{"type":"tool_use","id":"a","name":"stock","input":{}}',
  '{"action": "stock", "action_input": {"sku": "A"}}',
  `Checking <tool_call>${CALL}</tool_call> now.`,
  '<tool_call>\n{"name": "stock"}\n</tool_call>',
  "<tool_call>stock\n<arg_key>sku</arg_key><arg_value>A</arg_value></tool_call>",
  "<tool_call>\n<function=stock>\n<parameter=sku>A</parameter>\n</function>\n</tool_call>",
  '<function=stock>{"sku": "A"}</function>',
  '<function_calls>\n<invoke name="stock">\n<parameter name="sku">A</parameter>\n</invoke>',
  `[TOOL_CALLS] [${CALL}]`,
  '[TOOL_CALLS]stock[ARGS]{"sku": "A"}',
  `<|python_tag|>${CALL}`,
  '<|tool_call_begin|>functions.stock:0<|tool_call_argument_begin|>{"sku": "A"}',
  '<｜tool▁call▁begin｜>function<｜tool▁sep｜>stock\n```json\n{"sku": "A"}\n```',
  '<|channel|>commentary to=functions.stock <|constrain|>json<|message|>{"sku": "A"}',
  '[stock(sku="A"), ping(host="x")]',
  'stock({"sku": "A"})',
  'stock(sku="A")\nping()',
  'stock{"sku": "A"}',
  '```tool_code\nprint(default_api.stock(sku="A"))\n```',
  'Thought: I should look.\nAction: stock\nAction Input: {"sku": "A"}',
])("%j is a call", (text) => {
  expect(findWrittenCall(text, OFFERED)).toBe("stock");
});

test.each([
  "",
  "stock",
  "I used stock (the tool), and there are 3.",
  "stock (3 left)",
  '{"name": "stock"}',
  '{"name": "stock", "count": 3}',
  '{"stock": {"sku": "A"}}',
  '{"name": "restock", "arguments": {}}',
  '<tool_call>{"name": "other", "arguments": {}}</tool_call>',
  '{"name": "stock", "description": "Counts.", "parameters": {"type": "object"}}',
  '{"name": "stock", "parameters": {"type": "object", "properties": {}}}',
  `A call looks like \`${CALL}\``,
  `You could send ${CALL} to find out.`,
  "Models write `<tool_call>stock</tool_call>` at times",
  "Put <tool_call> stock checks in the log.",
  'Try this:\n```python\nstock(sku="A")\n```',
  `<think>Maybe\n${CALL}\n</think>There are 3.`,
  "Action: stock\nOwner: Ann",
  "ping() succeeded. See [status](https://example.com)",
  'stock(sku="A")\nThere are 3 (for now)',
  `I made these calls:\n- ${CALL}\n2. ${CALL}`,
  '{"action": "stock", "input": "shoes"}',
])("%j is an answer", (text) => {
  expect(findWrittenCall(text, OFFERED)).toBeUndefined();
});

test.each([" ", "a", "`a", "<", "<tool_call>", '{"arguments":{', '"name":"a",', "a(b=", "Action: a\n", "}"])(
  "a megabyte of %j takes no longer than its length warrants",
  (piece) => {
    const start = performance.now();
    expect(findWrittenCall(`x(y=${piece.repeat(2 ** 20 / piece.length)}z`, OFFERED)).toBeUndefined();
    expect(performance.now() - start).toBeLessThan(10_000);
  },
);
