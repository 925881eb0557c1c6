import { mcpServer } from "toolc/mcp";
import { expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { CLIENTS, connect, gist, serveGateway } from "./mcp-support.js";

const input = object({ "project<": { type: "string", "x-choices": true, "x-mcp-header": "Project" } });
const tools = await compileTools([
  contract("file", { input, providerOptions: { mcp: { _meta: { own: 1 } } }, owner: "a" }),
]);
const choices = (_, { id }) => ({ "file.project<": [`${id}-web`] });

test.each(CLIENTS)("%s is shown, and held to, its own principal's choices", async (kind) => {
  const place = await serveGateway(testGateway(tools).gateway, { choices });
  for (const [as, other] of [
    ["ann", "bob"],
    ["bob", "ann"],
  ]) {
    const { tools: listed, call } = await connect(kind, place, { as });
    expect(listed[0].inputSchema.properties.project_lt).toMatchObject({
      enum: [`${as}-web`],
      "x-mcp-header": "Project",
    });
    expect(listed[0]._meta).toEqual({ "toolc/owner": "a", own: 1 });
    expect(gist(await call("file", { project_lt: `${as}-web` }))).toBe("ok");
    expect(gist(await call("file", { project_lt: `${other}-web` }))).toBe("INVALID_ARGUMENTS");
  }
  await expect(connect(kind, place, { as: "" })).rejects.toThrow("NOT_AUTHORIZED");
});

test("a server that lacks a field's choices says so when it is made", async () => {
  const { gateway } = testGateway(tools);
  const principal = () => ({ id: "u" });
  expect(() => mcpServer(gateway, { principal })).toThrow("file.project< has `x-choices`");
  expect(() => mcpServer(gateway, { principal, tools: [] })).not.toThrow();
});
