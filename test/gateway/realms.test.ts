import { runInNewContext as foreign } from "node:vm";
import { expect, test } from "vitest";
import { writeOutput } from "../../runtime/arguments/output.js";
import { Listeners } from "../../runtime/gateway/state/listeners.js";
import { assemble, LedgerUnavailable } from "../../runtime/index.js";
import { toBuffer } from "../../runtime/providers/bedrock-bytes.js";

// Under jest, what Node makes comes from another realm than the runtime's own objects.

test("an output may hold another realm's sets and maps, but not its invalid date", () => {
  const output = foreign('({ tags: new Set(["a"]), sizes: new Map([["s", 1]]) })');
  expect(writeOutput(undefined, output, 1000).output).toEqual({ tags: ["a"], sizes: { s: 1 } });
  expect(writeOutput(undefined, foreign("new Date(NaN)"), 1000).failure.code).toBe("INVALID_OUTPUT");
});

test("another realm's bytes are bytes", async () => {
  const bytes = foreign("new Uint8Array([1, 2])");
  expect([...toBuffer(bytes)]).toEqual([1, 2]);
  await expect(assemble("openai", [bytes])).rejects.toThrow("An event is not decoded");
});

test("a listener's rejection is reported, whatever the realm of its promise", async () => {
  const reported = await new Promise((onError) => {
    new Listeners({ onError }).notify("onEvent", foreign('async () => { throw "broken"; }'));
  });
  expect(reported).toBe("broken");
});

test("another realm's error gives its message", () => {
  expect(new LedgerUnavailable(foreign('new Error("down")')).message).toBe("The ledger is unavailable: down");
});
