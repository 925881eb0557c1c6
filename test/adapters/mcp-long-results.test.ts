import { describe, expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { CLIENTS, connect, said, serveGateway } from "./mcp-support.js";

const string = { type: "string" };
const rows = { type: "array", items: object({ id: { type: "integer" } }, ["id"]) };
const result = { maxBytes: 500 };
const tools = await compileTools([
  contract("log", { result, output: object({ id: string, log: string }) }),
  contract("search", { result, output: object({ rows, next: string }) }),
  contract("list", { result, output: rows }),
]);
const ROWS = Array.from({ length: 1000 }, (_, id) => ({ id }));
const executors = {
  log: () => ({ id: "a", log: "x".repeat(1e5) }),
  search: () => ({ rows: ROWS, next: "page2" }),
  list: () => ROWS,
};

describe.each(CLIENTS)("the client %s", (kind) => {
  const call = async (name) => {
    const answer = await (
      await connect(kind, await serveGateway(testGateway(tools, executors).gateway))
    ).call(name);
    expect(JSON.stringify(answer).length).toBeLessThan(1500);
    return answer;
  };

  test("gets a long text cut in the structured content too", async () => {
    const answer = await call("log");
    expect(answer.structuredContent).toEqual({ id: "a", log: expect.stringContaining("characters cut") });
    expect(said(answer)).toEqual(answer.structuredContent);
  });

  test("is told of a cut list of objects in a form that fits the schema", async () => {
    const { rows: kept, ...rest } = (await call("search")).structuredContent;
    expect(rest).toEqual({ next: "page2", _cut: `rows: [… ${1000 - kept.length} of 1000 items cut]` });
  });

  test("never gets a cut list that looks whole", async () => {
    const answer = await call("list");
    expect([answer.isError, answer.structuredContent, said(answer).succeeded]).toEqual([
      true,
      undefined,
      true,
    ]);
    expect(said(answer).result.at(-1)).toMatch(/of 1000 items cut/);
  });
});
