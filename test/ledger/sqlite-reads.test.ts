import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../runtime/ledger/sqlite/connection.js";
import { change, newFile, open, readOne } from "./stores.js";

test("a read is one statement, which sees what another connection has committed", async () => {
  const file = newFile();
  const [reader, writer] = [open(file), open(file)];
  expect(await readOne(reader, "a")).toBeUndefined();
  await writer.commit([change("a")]);

  onTestFinished(() => vi.restoreAllMocks());
  const [query, exec] = ["query", "exec"].map((method) => vi.spyOn(Connection.prototype, method));
  const { records } = await reader.read(["missing", "a"]);
  expect(records).toEqual([undefined, expect.objectContaining({ key: "a", revision: 1 })]);
  expect(records[1]).not.toHaveProperty("format");
  expect([query.mock.calls.length, exec.mock.calls.length]).toEqual([1, 0]);
});
