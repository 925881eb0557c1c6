import { join } from "node:path";
import { generate } from "toolc";
import { assemble } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import { expect, test } from "vitest";
import { testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";

test.each([
  [true, { strict: true, status: "error" }],
  [false, {}],
])("with strictFlag: %s, the fields that depend on the model are %j", async (strictFlag, expected) => {
  const root = tempProject({
    "contracts/look.yaml": contract("look"),
    "toolc.yaml": { rules: { bedrock: { strictFlag } } },
  });
  await generate({ root });
  const { tools } = await import(join(root, "generated/index.ts"));
  const task = await testGateway(tools).open("t", { provider: "bedrock" });
  const turn = await task.handle(scriptedResponse("bedrock", { calls: [{ name: "lok", arguments: {} }] }));
  const { strict } = task.request.toolConfig.tools[0].toolSpec;
  expect({ strict, status: turn.messages[1].content[0].toolResult.status }).toEqual(expected);
});

test("bytes that are not numbers do not break a stream", async () => {
  const reasoningContent = { redactedContent: { data: [104, { toString: "x" }, 105] } };
  const { output } = await assemble("bedrock", [{ contentBlockDelta: { delta: { reasoningContent } } }]);
  expect(output.message.content).toEqual([{ reasoningContent: { redactedContent: btoa("hi") } }]);
});
