import { memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { object } from "../support/schemas.js";
import { integer, OUTPUT, rename, text, versionsOf } from "./support.js";

const idempotency = { class: "non_idempotent_write", key: ["payment"], scope: "principal" };
const FIRST = {
  idempotency,
  input: object({ payment: text, cents: integer }, ["payment"]),
  output: object({ total: integer, code: text }),
};
const REFUND = { payment: "p1", cents: 500 };
const RESULT = { total: 5, code: "SECRET" };

/** Refunds before a deploy of a second version, and returns what a new conversation gets for `input` after it. */
async function afterDeploy(second, input = REFUND) {
  const contracts = versionsOf(FIRST, { ...FIRST, ...second });
  const ledger = memoryLedger();
  const call = async (versions, conversation, sent) => {
    const { open, runs } = testGateway(await compileTools(versions), { act: () => RESULT }, { ledger });
    const task = await open("t1", { conversation });
    return { ...(await task.call({ id: "a", name: "act", arguments: sent })), runs: runs.length };
  };
  await call(contracts.slice(0, 1), "c1", REFUND);
  return call(contracts, "c2", input);
}

test("the same keyed write under a new version is a replay, whose result is withheld if its unit has changed", async () => {
  const call = await afterDeploy({ changes: [{ convert: "total", ...OUTPUT }] });
  expect(call).toMatchObject({ state: "succeeded", replayed: true, runs: 0 });
  expect([call.output, call.result]).toEqual([undefined, expect.not.stringContaining("total")]);
});

test("its arguments are compared as the newest version has them", async () => {
  const second = {
    input: object({ payment: text, amount: integer }, ["payment"]),
    changes: [rename("cents", "amount")],
  };
  expect(await afterDeploy(second, { payment: "p1", amount: 500 })).toMatchObject({
    replayed: true,
    output: RESULT,
  });
  expect((await afterDeploy(second, { payment: "p1", amount: 5 })).error.code).toBe("CONFLICT");
});

test("where they cannot be compared, it is not said that they differ", async () => {
  expect(await afterDeploy({ changes: [{ convert: "cents" }] })).toMatchObject({
    error: { code: "ALREADY_DONE" },
    runs: 0,
  });
});

test("what a new version calls sensitive is masked in a result from before it", async () => {
  const output = object({ total: integer, code: { ...text, "x-sensitive": true } });
  expect((await afterDeploy({ output })).output).toEqual({ total: 5, code: "[hidden]" });
});
