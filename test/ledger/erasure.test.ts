import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { compileShared } from "../gateway/contracts.js";
import { toolc } from "../support/command.js";
import { send, testGateway } from "../support/gateway.js";
import { newFile, open } from "./stores.js";

const tools = await compileShared();
const PIN = "pin-493817";

test.each([
  ["prune", "--older-than", "0s"],
  ["forget", "u1"],
])(
  "after `ledger %s`, no file of a SQLite ledger that is in use holds a secret or its digests",
  async (...command) => {
    const file = newFile();
    const ledger = open(file);
    const { open: openTask, gateway } = testGateway(
      tools,
      { log_in: () => Promise.reject(new Error("reset")) },
      { ledger },
    );
    const { unknownWrite } = await send(await openTask(), "log_in", { api_token: PIN });
    const [{ body }] = (await ledger.scan({ kind: "call" })).records;
    const traces = [
      PIN,
      unknownWrite,
      body.attempt.identity,
      body.attempt.idempotencyKey,
      ...body.attempt.digests,
    ];
    const found = () => {
      const bytes = readdirSync(dirname(file)).map((name) =>
        readFileSync(join(dirname(file), name), "latin1"),
      );
      return traces.filter((trace) => bytes.some((text) => text.includes(trace)));
    };
    await gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
    expect(toolc(".", ["ledger", ...command, "--ledger", file]).status).toBe(0);
    expect(found()).toEqual([]);
  },
);
