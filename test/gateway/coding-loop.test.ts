import { expect, test } from "vitest";
import { brief, compileTools, responseOf, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const NO_FILE = { kind: "RESOURCE_NOT_FOUND", message: "There is no such file." };
const NO_MATCH = {
  kind: "CONFLICT",
  message: "The text is not in the file.",
  repair: "Read the file again.",
};
const tools = await compileTools([
  contract("read", { input: object({ path: text }, ["path"]), errors: { NO_FILE } }),
  contract("edit", {
    idempotency: "repeatable_write",
    input: object({ from: text, to: text }, ["from", "to"]),
    errors: { NO_MATCH },
  }),
  contract("shell", { idempotency: "repeatable_write", input: object({ command: text }, ["command"]) }),
]);

const TEST = ["shell", { command: "npm test" }];
/** Each call, with what it must give. The file ends a round as it began, so every round is the same. */
const ROUND = [
  [TEST, "1 failed"],
  [TEST, "1 failed"],
  [["read", { path: "a.js" }], "failed NO_FILE"],
  [["read", { path: "b.js" }], "failed NO_FILE"],
  [["edit", { from: "bgu", to: "fix" }], "failed NO_MATCH"],
  [["edit", { from: "bug!", to: "fix" }], "failed NO_MATCH"],
  [["read", { path: "main.js" }], "bug"],
  [["edit", { from: "bug", to: "fix" }], "null"],
  [TEST, "1 passed"],
  [["edit", { from: "fix", to: "bug" }], "null"],
];

test("a coding loop of 150 turns runs to its end, through a shell that the user cancels", async () => {
  let source = "bug";
  let controller = new AbortController();
  const { open, runs } = testGateway(tools, {
    read: ({ path }, ctx) => (path === "main.js" ? source : ctx.fail("NO_FILE")),
    edit({ from, to }, ctx) {
      if (source !== from) ctx.fail("NO_MATCH");
      source = to;
    },
    shell({ command }, { signal }) {
      if (command === "npm test") return source === "fix" ? "1 passed" : "1 failed";
      setTimeout(() => controller.abort());
      return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    },
  });
  const resume = () => open("t1", { provider: "openai", budget: { turns: 200 }, signal: controller.signal });

  let task = await resume();
  for (let round = 0; round < 15; round++) {
    for (const [call, expected] of ROUND) {
      const { next, calls } = await task.handle(responseOf([call]));
      expect([next, calls[0].error ? brief(calls[0]) : calls[0].result]).toEqual(["continue", expected]);
    }
    if (round % 5 !== 2) continue;
    const { stop, calls } = await task.handle(responseOf([["shell", { command: "npm start" }]]));
    expect([stop.code, calls[0].state]).toEqual(["ABORTED", "outcome_unknown"]);
    controller = new AbortController();
    task = await resume();
  }
  expect([(await task.handle(responseOf([], { text: "Done." }))).next, runs.length]).toEqual(["done", 153]);
});
