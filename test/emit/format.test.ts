import { expect, test } from "vitest";
import { tools } from "../../generated/index.js";
import { checkGeneratedFormat, GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import { inputSchema } from "../../runtime/standard-schema.js";
import { toolc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { contract, tempProject, writeFiles } from "../support/project.js";

const stamped = (format) => ({ ...tools.get_order, format });

test("every generated tool has the format that the runtime reads", () => {
  for (const tool of Object.values(tools)) checkGeneratedFormat(tool);
});

test.each([
  [undefined, /get_order .* older toolc.* Run `toolc generate`/],
  [GENERATED_FORMAT - 1, /older toolc.* Run `toolc generate`/],
  [GENERATED_FORMAT + 1, /Upgrade toolc, then run `toolc generate`/],
])("code of format %s is refused with a remedy", async (format, message) => {
  expect(() => checkGeneratedFormat(stamped(format))).toThrow(TypeError);
  await expect(inputSchema(stamped(format))).rejects.toThrow(message);
});

test("generate replaces code of another format, although the cache is warm", () => {
  const root = tempProject({ "contracts/a.yaml": contract("a") });
  toolc(root, ["generate"]);
  const index = readText(root, "generated/index.ts");
  writeFiles(root, { "generated/index.ts": index.replace(`format: ${GENERATED_FORMAT}, `, "") });
  expect(toolc(root, ["generate", "--check"]).status).toBe(1);
  expect(toolc(root, ["generate"]).status).toBe(0);
  expect(readText(root, "generated/index.ts")).toBe(index);
});
