import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connect, gist } from "../adapters/mcp-support.js";
import { codeOf } from "../providers/doc-code.js";
import { vitest } from "../suites/vitest.js";
import { toolc, tsc } from "../support/command.js";
import { modelServer } from "../support/model-server.js";
import { tempProject, writeFiles } from "../support/project.js";

const TSX = ["--import", new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url).href];
const CONTRACT = "contracts/refund_payment/v1.yaml";
const PACKAGES = ["vitest", "@modelcontextprotocol/server", "ai", "@ai-sdk/openai"];

test("the README's steps work as they are written", { timeout: 120_000 }, async () => {
  const files = {
    ...codeOf("../README.md", "From nothing"),
    ...codeOf("guide/application.md", "Or serve MCP"),
    ...codeOf("guide/testing.md", "Test the executors"),
  };
  const root = tempProject({ [CONTRACT]: files[CONTRACT] }, PACKAGES);
  expect(toolc(root, ["generate"]).status).toBe(0);
  writeFiles(root, files);
  expect(tsc(root)).toBe("");

  const { status, output } = vitest(root);
  expect(status, output).toBe(0);
  expect(output).toContain("whose executors were not run: none");

  const refund = { payment_id: "pay_1", amount_cents: 500, reason: "late" };
  const { call } = await connect("v1", { command: process.execPath, args: [...TSX, "mcp.ts"], cwd: root });
  expect(gist(await call("refund_payment", refund))).toBe("ok");
  expect(gist(await call("refund_payment", refund))).toBe("ALREADY_DONE");

  const { client, requests } = await modelServer("openai", [
    { calls: [{ name: "refund_payment", arguments: refund }] },
    { text: "Refunded." },
  ]);
  const env = { ...process.env, OPENAI_API_KEY: "test", OPENAI_BASE_URL: client.baseURL };
  const { stdout } = await promisify(execFile)(process.execPath, [...TSX, "chat.ts"], { cwd: root, env });
  expect(stdout).toContain("Refunded.");
  expect(requests[1].input.at(-1).output).toBe('{"refunded_cents":500}');
});
