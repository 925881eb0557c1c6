import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testContext } from "toolc/testing";
import { expect, test } from "vitest";
import { playAssistant } from "../../example/assistant/demo.js";
import { executors } from "../../example/assistant/executors/index.js";
import { chromiumPath } from "../catalogue/chromium.js";
import { toolc } from "../support/command.js";
import { describeNeeding } from "../support/needs.js";
import { repository, tempDirectory } from "../support/project.js";

async function play(browser) {
  const messages = await playAssistant({ root: tempDirectory(), browser }, () => {});
  return messages.filter(({ role }) => role === "user").map(({ content }) => content[0].content);
}

test("the assistant's generated code is current, and its contracts pass lint", () => {
  for (const command of [["generate", "--check"], ["lint"]]) {
    const { status, stdout, stderr } = toolc(join(repository, "example/assistant"), command);
    expect([status, `${stdout}${stderr}`.includes("warning")]).toEqual([0, false]);
  }
});

test("the assistant sees the end of a long log, fixes the file and runs the same script again", async () => {
  const [misnamed, failing, source, , passing, shell] = await play();
  expect(JSON.parse(misnamed).error.issues[0].suggestion).toBe("test");
  expect(JSON.parse(failing)).toEqual({
    exit_code: 1,
    log: expect.stringMatching(/^ok 1\n.*characters cut.*FAILED: sum\(2, 2\) is 0\n$/s),
  });
  expect(failing.length).toBeLessThanOrEqual(2000);
  expect(source).toBe("export const sum = (a, b) => a - b;\n");
  expect(JSON.parse(passing).exit_code).toBe(0);
  expect(JSON.parse(shell)).toEqual({ exit_code: 0, log: "4\n" });
});

test("the assistant's files stay inside its project", async () => {
  const [root, outside] = [tempDirectory(), tempDirectory()];
  writeFileSync(join(outside, "a"), "private");
  symlinkSync(outside, join(root, "link"));
  const ctx = testContext({ context: { root } });
  for (const path of [join(outside, "a"), "link/a"])
    await expect(executors.read_file.run({ path }, ctx)).rejects.toThrow("NO_SUCH_FILE");
  await expect(executors.write_file.run({ path: "link/b", text: "" }, ctx)).rejects.toThrow("NO_SUCH_FOLDER");
  for (const path of ["link", ".."])
    await expect(executors.write_file.run({ path, text: "" }, ctx)).rejects.toThrow("NOT_A_FILE");
  expect(existsSync(join(outside, "b"))).toBe(false);
});

describeNeeding(chromiumPath, "there is no Chromium", "the assistant with a browser", () => {
  test("is shown a screenshot", async () => {
    const [, image] = (await play([chromiumPath, "--no-sandbox", "--disable-background-networking"])).at(-1);
    expect(Buffer.from(image.source.data, "base64").subarray(1, 4).toString()).toBe("PNG");
  });
});
