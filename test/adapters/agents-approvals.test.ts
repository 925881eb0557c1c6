import { Agent, MemorySession, tool } from "@openai/agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { compileShared } from "../gateway/contracts.js";
import { changing, converse, DONE, MAIL, MODES, refund, scene, shapeOf } from "./agents-support.js";
import { codesIn, resultsIn } from "./ai-support.js";

const tools = await compileShared();
const ADA = { approver: "ada" };
const asked = ({ interruptions }) => interruptions.map(({ name }) => name);

/** Options that collect the ids of the approvals. */
function noting(options = {}) {
  const ids = [];
  return [ids, { ...options, onCall: ({ approval }) => approval && ids.push(approval.id) }];
}

describe.each(MODES)("$provider, streamed: $stream", (mode) => {
  test("a turn's approvals come together, and the model sees the turn in one piece", async () => {
    const turn = [["look"], refund(1), ["solo_look"], refund(2), MAIL];
    const { start, resume, requests, ran } = await scene(tools, mode, [turn, DONE], ADA);
    const first = await start();
    expect([asked(first), ran()]).toEqual([["refund", "refund"], ["look"]]);
    expect((await resume(first.state, ["approve", "approve"])).finalOutput).toBe("Done.");
    expect(ran()).toEqual(["look", "refund", "refund", "solo_look", "send"]);
    expect(shapeOf(requests[1])).toEqual([...turn.map(([name]) => name), ...turn.map(() => "=")]);
    expect([codesIn(requests[1]), requests.length]).toEqual([turn.map(() => "ok"), 2]);
    expect(JSON.stringify(requests)).not.toContain("toolc");
  });

  test("one agent goes on through two pauses, and no write overtakes another", async () => {
    const turn = [["weigh"], refund(1), MAIL, refund(2)];
    const { newAgent, requests, ran } = await scene(tools, mode, [turn, DONE], ADA);
    const agent = await newAgent();
    let result = await converse(mode.stream, agent, "Go.");
    for (const before of [["weigh"], ["weigh", "refund", "send"]]) {
      expect([asked(result), ran()]).toEqual([["refund"], before]);
      result.state.approve(result.interruptions[0]);
      result = await converse(mode.stream, agent, result.state);
    }
    expect(shapeOf(requests[1])).toEqual(["weigh", "refund", "send", "refund", "=", "=", "=", "="]);
    expect(codesIn(requests[1])).toEqual(["ok", "ok", "ok", "ok"]);
  });

  test("a state that is resumed again, or twice at once, doubles nothing", async () => {
    const { start, resume, requests, ran } = await scene(
      tools,
      mode,
      [[refund(1), MAIL], DONE, DONE, DONE],
      ADA,
    );
    const saved = (await start()).state.toString();
    await Promise.all([resume(saved, ["approve"]), resume(saved, ["approve"])]);
    await resume(saved, ["approve"]);
    expect([ran(), codesIn(requests[3])]).toEqual([
      ["refund", "send"],
      ["ok", "ok"],
    ]);
  });

  test("without `approver`, only gateway.approve approves", async () => {
    const [ids, options] = noting();
    const { start, resume, gateway, requests, ran } = await scene(
      tools,
      mode,
      [[refund(1), MAIL], DONE, DONE],
      options,
    );
    const saved = (await start()).state.toString();
    await resume(saved, ["approve"]);
    expect([ran(), resultsIn(requests[1])[0]]).toEqual([[], expect.stringContaining("pendingApproval")]);
    await gateway.approve(ids[0], { by: "boss" });
    await resume(saved, ["approve"]);
    expect(ran()).toEqual(["refund", "send"]);
  });

  test("a rejection is recorded, and the calls behind it run", async () => {
    const [ids, options] = noting();
    const { start, resume, gateway, ran } = await scene(tools, mode, [[refund(1), MAIL], DONE], options);
    await resume((await start()).state, ["reject"]);
    expect(ran()).toEqual(["send"]);
    await expect(gateway.approve(ids[0], { by: "boss" })).rejects.toThrow("denied");
  });

  test("held calls wait until every question is answered", async () => {
    const { start, resume, ran } = await scene(tools, mode, [[refund(1), refund(2), MAIL], DONE], ADA);
    const second = await resume((await start()).state, ["approve", undefined]);
    expect([asked(second), ran()]).toEqual([["refund"], ["refund"]]);
    await resume(second.state, ["approve"]);
    expect(ran()).toEqual(["refund", "refund", "send"]);
  });

  test("a handoff waits for the held calls, and the next model gets no note", async () => {
    const turn = [["transfer_to_b", "{}"], refund(1), MAIL];
    const weather = tool({
      name: "weather",
      description: "",
      parameters: z.object({}),
      execute: () => "Rain.",
    });
    const change = (_, model) => ({ handoffs: [new Agent({ name: "b", model, tools: [weather] })] });
    const { start, resume, requests, ran } = await scene(tools, mode, [turn, DONE], { ...ADA, change });
    const { lastAgent } = await resume((await start()).state, ["approve"]);
    expect([lastAgent.name, ran(), resultsIn(requests[1]).length]).toEqual(["b", ["refund", "send"], 3]);
    expect(JSON.stringify(requests)).not.toContain("toolc");
  });

  test.each([
    ["approve", ["send"]],
    ["reject", []],
  ])("the application's own needsApproval holds: %s", async (answer, expected) => {
    const change = changing("send", () => ({ needsApproval: async () => true }));
    const { start, resume, ran } = await scene(tools, mode, [[MAIL], DONE, DONE], { change });
    const first = await start();
    expect([asked(first), ran()]).toEqual([["send"], []]);
    const saved = first.state.toString();
    await resume(saved, [answer]);
    await resume(saved, [answer]);
    expect(ran()).toEqual(expected);
  });

  test("switching needsApproval off approves nothing", async () => {
    const change = changing("refund", () => ({ needsApproval: async () => false }));
    const { start, ran } = await scene(tools, mode, [[refund(1)], DONE], { ...ADA, change });
    expect([(await start()).finalOutput, ran()]).toEqual(["Done.", []]);
  });

  test.each(["approve", "reject"])("another task cannot take a state up: %s", async (answer) => {
    const { start, resume, ran } = await scene(tools, mode, [[refund(1), MAIL], DONE], ADA);
    await expect(resume((await start()).state, [answer], "t2")).rejects.toThrow("same conversation, id");
    expect(ran()).toEqual([]);
  });

  test("a new message in a session denies what still waits", async () => {
    const [ids, options] = noting(ADA);
    const { start, gateway, requests, ran } = await scene(
      tools,
      mode,
      [[["look"], refund(1), MAIL], DONE],
      options,
    );
    const session = new MemorySession();
    await start("Go.", { session });
    await start("Never mind.", { session }, "t2");
    expect([ran(), shapeOf(requests[1])]).toEqual([["look"], ["look", "refund", "send", "=", "=", "="]]);
    await expect(gateway.approve(ids[0], { by: "boss" })).rejects.toThrow("denied");
  });
});
