import { expect, test, vi } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { pruneLedger } from "../../../runtime/ledger/prune.js";
import { brief, send, told } from "../../support/gateway.js";

const CARD = { id: "card_1", number: "4111111111111111" };
const MASKED = { id: "card_1", number: "[hidden]" };
const ANN = { to: "ann" };

export function storedResultCases(world) {
  test("another call is shown a result with its sensitive parts masked", async () => {
    const task = await world.start({ issue_card: () => CARD }).open();
    expect((await send(task, "issue_card", ANN)).output).toEqual(CARD);
    const others = [];
    for (const _ of [1, 2]) others.push(await send(task, "issue_card", ANN, "replay"));
    others.push(await send(task, "issue_card", { ...ANN, pin: "1" }));
    expect([others[0].output, others[1].output, told(others[2]).details.earlierResult]).toEqual(
      Array(3).fill(MASKED),
    );
    expect(JSON.stringify(others)).not.toContain(CARD.number);
  });

  test.each([
    ["allows it", () => "allow", CARD],
    ["denies it", () => "deny", MASKED],
    ["would now ask", () => "ask", MASKED],
    ["throws", () => Promise.reject(new Error("down")), MASKED],
  ])(
    "a redelivery has succeeded still, and shows its secrets only where authorize allows it: it %s",
    async (_, authorize, output) => {
      await send(await world.start({ issue_card: () => CARD }).open(), "issue_card", ANN, "c");
      const task = await world.start({}, { authorize }).open();
      const again = await send(task, "issue_card", ANN, "c");
      expect([brief(again), again.output, JSON.parse(again.result), task.stop]).toEqual([
        "succeeded replayed",
        output,
        output,
        undefined,
      ]);
    },
  );

  test("a refusal that was stored with a secret in it is masked when it is delivered again", async () => {
    const task = await world.start({ issue_card: () => CARD }).open();
    await send(task, "issue_card", ANN);
    const conflict = () => send(task, "issue_card", { ...ANN, pin: "1" }, "c");
    const { result } = await conflict();
    const [{ revision, ...record }] = (await world.ledger.scan({ kind: "call", labels: ["rejected"] }))
      .records;
    const refusal = { ...record.body.refusal, result: result.replace("[hidden]", CARD.number) };
    await world.ledger.commit([{ ...record, body: { ...record.body, refusal }, expected: revision }]);
    expect((await conflict()).result).toBe(result);
  });

  test("pruning erases the fingerprint of a sensitive value that an x-from wants, and no other", async () => {
    const { open } = world.start({ issue_card: () => CARD });
    await send(await open(), "issue_card", ANN);
    expect(brief(await send(await open("t2"), "freeze_card", CARD))).toBe("succeeded");
    world.advance(1000);
    await pruneLedger(world.ledger, 0);
    const task = await open("t3");
    expect(brief(await send(task, "freeze_card", { id: CARD.id }))).toBe("succeeded");
    expect(brief(await send(task, "freeze_card", CARD))).toBe("rejected UNKNOWN_REFERENCE");
  });

  test("a value that only its user calls sensitive is pruned too, but not while a call waits", async () => {
    const { open, gateway } = world.start({ note: () => ({ id: "n1" }) });
    const prune = () => world.advance(1000) ?? pruneLedger(world.ledger, 0);
    const task = await open();
    await send(task, "note");
    const cancel = () => send(task, "cancel_note", { id: "n1" }, "c");
    const { approval } = await cancel();
    await prune();
    await gateway.approve(approval.id, { by: "kim" });
    expect(brief(await cancel())).toBe("succeeded");
    await prune();
    expect((await world.ledger.scan({ kind: "fact" })).records).toEqual([]);
  });

  test("authorize is not asked about a redelivery that has no secret", async () => {
    const authorize = vi.fn(() => "allow");
    const task = await world.start({}, { authorize }).open();
    for (const _ of [1, 2]) await send(task, "send", ANN, "c");
    expect(authorize).toHaveBeenCalledTimes(1);
  });

  test("a long output is kept whole, and cut only for the model", async () => {
    const output = { id: `pay_1${"x".repeat(2_000_000)}` };
    const task = await world.start({ note: () => output }).open();
    for (const _ of ["first", "redelivered"]) {
      const call = await send(task, "note", {}, "c");
      expect([call.cut, call.output.id === output.id, call.result.slice(0, 12)]).toEqual([
        true,
        true,
        '{"id":"pay_1',
      ]);
    }
  });

  test("an output that breaks the contract reaches the application and the operator, and not the model", async () => {
    const output = { id: null, ref: "pay_1" };
    const { open, events } = world.start({ note: () => output });
    const task = await open();
    for (const _ of ["first", "redelivered"]) {
      const call = await send(task, "note", {}, "c");
      expect([call.state, call.output, call.rawOutput]).toEqual(["succeeded", undefined, output]);
      expect(JSON.stringify([call.result, events])).not.toContain("pay_1");
    }
    expect((await listCalls(world.ledger))[0].rawOutput).toEqual(output);
  });

  test("an output that is not JSON reaches the application as it is", async () => {
    const output = { id: "pay_1" };
    output.id = output;
    expect((await send(await world.start({ note: () => output }).open(), "note")).rawOutput).toBe(output);
  });
}
