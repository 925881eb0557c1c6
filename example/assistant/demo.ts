import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CallResult, createGateway, memoryLedger, type ProviderMessage } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import type { Context } from "./executors/context.js";
import { executors } from "./executors/index.js";
import { scriptsOf } from "./executors/run_script.js";
import { tools } from "./generated/index.js";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node test.js" } }),
  "sum.js": "export const sum = (a, b) => a - b;\n",
  "test.js": `import { sum } from "./sum.js";
for (let n = 1; n <= 20000; n++) console.log("ok " + n);
console.log(sum(2, 2) === 4 ? "All tests pass." : "FAILED: sum(2, 2) is " + sum(2, 2));
process.exitCode = sum(2, 2) === 4 ? 0 : 1;
`,
  "index.html": "<h1>2 + 2 = 4</h1>",
};

/** The model's part: one call in each response. */
const SCRIPT: [name: string, input: object][] = [
  ["run_script", { script: "tests" }],
  ["run_script", { script: "test" }],
  ["read_file", { path: "sum.js" }],
  ["write_file", { path: "sum.js", text: "export const sum = (a, b) => a + b;\n" }],
  ["run_script", { script: "test" }],
  ["run_shell", { command: "node --print 2+2" }],
  ["take_screenshot", { path: "index.html" }],
];

/** Fixes a failing test in a project that it writes into `context.root`. Returns what the model was sent. */
export async function playAssistant(
  context: Context,
  print: (line: string) => void,
): Promise<ProviderMessage<"anthropic">[]> {
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(context.root, name), text);
  const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
  const task = await gateway.task({
    provider: "anthropic",
    conversation: "c1",
    id: "m1",
    principal: { id: "developer" },
    context,
    choices: { "run_script.script": Object.keys(await scriptsOf(context)) },
  });

  const messages: ProviderMessage<"anthropic">[] = [];
  for (const [index, [name, input]] of SCRIPT.entries()) {
    print(`\n> ${name} ${JSON.stringify(input)}`);
    const calls = [{ id: `call_${index}`, name, arguments: input }];
    let reports = 0;
    const listeners = { onProgress: () => reports++ };
    let turn = await task.handle(scriptedResponse("anthropic", { id: `msg_${index}`, calls }), listeners);
    const approval = turn.calls[0]?.approval;
    if (approval) {
      print("(the user approves)");
      await gateway.approve(approval.id, { by: "developer" });
      turn = await task.handle(turn.response, listeners);
    }
    messages.push(...turn.messages);
    for (const call of turn.calls) print(describe(call));
    if (reports > 0) print(`(progress reports: ${reports})`);
  }
  await gateway.close();
  return messages;
}

function describe({ result, cut, output, attachments = [] }: CallResult<typeof tools>): string {
  const text = result.replace(/(ok \d+\\n){6,}/g, "<more lines>");
  const size = cut ? [`(the model got ${result.length} of ${JSON.stringify(output).length} characters)`] : [];
  return [text.trimEnd(), ...size, ...attachments.map(({ mediaType }) => `(attached: ${mediaType})`)].join(
    "\n",
  );
}
