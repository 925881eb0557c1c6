import { join } from "node:path";
import { scriptedResponse } from "toolc/testing";
import { expect, test } from "vitest";
import { readCases } from "../../generator/eval/read-cases.js";
import { readSystem } from "../../generator/eval/system.js";
import { Sources } from "../../generator/load/sources.js";
import { readFiles, tempDirectory, writeFiles } from "../support/project.js";
import { projectWith, provide } from "./support.js";

function systemOf(content) {
  const root = tempDirectory();
  writeFiles(root, { "system.md": content });
  return readSystem(join(root, "system.md"));
}

test.each(["\ufeffA café.\nBe brief.", "A café.\r\nBe brief.\r\n", "A café.\rBe brief.\r"])(
  "a system prompt is the same when saved as %j",
  (content) => expect(systemOf(content)).toBe("A café.\nBe brief."),
);

test("a system prompt that is not UTF-8, or too large, is refused", () => {
  expect(() => systemOf(Buffer.from("A café.", "latin1"))).toThrow("not UTF-8");
  expect(() => systemOf(Buffer.from("Be brief.", "utf16le"))).toThrow("not UTF-8");
  expect(() => systemOf(Buffer.alloc(2 ** 24 + 1, "x"))).toThrow("larger than 16 MB");
});

test("a recording that is not UTF-8, or too deep, is no answer", async () => {
  const root = projectWith([{ ask: "Thanks", expect: "none" }]);
  const raw = scriptedResponse("openai-chat", { text: "A café." });
  const { run } = await provide([{ raw }]);
  await run(root, { cache: "answers" });
  const [[name, text]] = Object.entries(readFiles(join(root, "answers")));
  const deep = text.replace('"role"', `"more":${"[".repeat(50_000)}${"]".repeat(50_000)},"role"`);
  for (const content of [Buffer.from(text, "latin1"), deep]) {
    writeFiles(root, { [`answers/${name}`]: content });
    await expect(run(root, { cache: "answers" })).rejects.toThrow("is not a recorded answer");
  }
});

test("a file of cases may have more mistakes than a function takes arguments", () => {
  const sources = new Sources(projectWith("- 1\n".repeat(130_000)));
  expect(readCases({ sources, tools: [] }, []).findings).toHaveLength(130_000);
});
