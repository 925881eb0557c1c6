import { assemble } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import { expect, test } from "vitest";
import { takesErrorFlag } from "../../runtime/providers/request.js";
import { testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { compileWith } from "./compile.js";
import { listed } from "./support.js";

test.each([
  [{}, { status: "error" }],
  [{ strictFlag: true }, { strict: true, status: "error" }],
  [{ strictFlag: false }, {}],
  [{ errorFlag: false }, {}],
  [{ strictFlag: false, errorFlag: true }, { status: "error" }],
  [{ strictFlag: true, errorFlag: false }, { strict: true }],
])("with the rules %j, the fields that depend on the model are %j", async (bedrock, expected) => {
  const { tools } = await compileWith([contract("look")], { bedrock });
  const task = await testGateway(tools).open("t", { provider: "bedrock" });
  const turn = await task.handle(scriptedResponse("bedrock", { calls: [{ name: "lok", arguments: {} }] }));
  const { strict } = task.request.toolConfig.tools[0].toolSpec;
  expect({ strict, status: turn.messages[1].content[0].toolResult.status }).toEqual(expected);
});

test.each([
  [true, true],
  [undefined, false],
])("tools from an earlier toolc, with strict %s, keep its rule for `status`", (strict, expected) => {
  expect(takesErrorFlag("bedrock", [listed("a", { strict })])).toBe(expected);
});

test("bytes that are not numbers do not break a stream", async () => {
  const reasoningContent = { redactedContent: { data: [104, { toString: "x" }, 105] } };
  const { output } = await assemble("bedrock", [{ contentBlockDelta: { delta: { reasoningContent } } }]);
  expect(output.message.content).toEqual([{ reasoningContent: { redactedContent: btoa("hi") } }]);
});
