import { getEventListeners } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HttpTransport } from "../../runtime/mcp-client/http.js";
import { listServer } from "../../runtime/mcp-client/list.js";
import { json, serve } from "../http/support.js";
import { send } from "../support/gateway.js";
import { boundTools, gatewayOf } from "./support.js";

const excessive = (...how) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "excessive.js"), ...how],
});

test.each([
  ["pages", "its list of tools is larger than 16 MB"],
  ["deep", "its list of tools is nested too deeply"],
  ["long", "it sent a message of more than 64 MiB"],
])("a list that is past a limit says which: %s", async (how, words) => {
  await expect(listServer("shop", excessive(how), {}, ".")).rejects.toThrow(words);
});

test("requests over HTTP leave no listeners on their session's signal", async () => {
  const transport = new HttpTransport((await serve(json(202))).url, undefined);
  await transport.start();
  for (let sent = 0; sent < 3; sent++) await transport.send({ jsonrpc: "2.0", method: "notifications/note" });
  expect(getEventListeners(Reflect.get(transport, "_abortController").signal, "abort")).toEqual([]);
  await transport.close();
});

test("an answer that is too deep to search for credentials still tells whether a write was made", async () => {
  const tools = await boundTools({ look: {}, save: { idempotency: "non_idempotent_write" } });
  const settings = { ...excessive(), env: { API_KEY: `\${KEY}` } };
  const { open, errors } = gatewayOf(tools, settings, { env: { KEY: "sk-0123456789abcdef" } });
  const task = await open();
  expect((await send(task, "save", { isError: false })).state).toBe("succeeded");
  expect((await send(task, "look", { isError: false })).state).toBe("failed");
  expect((await send(task, "look", { isError: true })).state).toBe("failed");
  expect(errors.join()).not.toContain("call stack");
});
