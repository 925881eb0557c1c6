import { spawn } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { providerTools } from "toolc";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { startProgress } from "../../generator/cli/progress.js";
import { cli, toolc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { contract, tempProject, writeFiles } from "../support/project.js";

const TWO = { "contracts/a.yaml": contract("get_order"), "contracts/b.yaml": contract("pay_out") };
const STACK = /^\s+at /m;

describe("usage", () => {
  const root = tempProject(TWO);

  it("lists the commands", () => {
    expect(toolc(root, ["--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("toolc generate"),
    });
    expect(toolc(root, ["generate", "--help"]).stdout).toContain("--watch");
  });

  it.each([
    [[], "Name a command"],
    [["generat"], 'Did you mean "generate"?'],
    [["generate", "--chekc"], 'Did you mean "--check"?'],
    [["generate", "--check", "--watch"], "mutually exclusive"],
    [["generate", "--format", "xml"], '"json"'],
    [["schema"], "provider"],
    [["schema", "--provider", "mcp", "--provider", "openai"], "more than once"],
    [["schema", "--provider", "antropic"], 'Did you mean "anthropic"?'],
    [["schema", "--provider", "mcp", "get_ordr"], 'Did you mean "get_order"?'],
  ])("refuses %j with exit code 2", (args, hint) => {
    const { status, stdout, stderr } = toolc(root, args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toContain(hint);
    expect(stderr).not.toMatch(STACK);
    expect(existsSync(join(root, "generated"))).toBe(false);
  });
});

describe("generate", () => {
  it("exits 1 under --check until it has run", () => {
    const root = tempProject(TWO);
    expect(toolc(root, ["generate", "--check"]).status).toBe(1);
    expect(toolc(root, ["generate"]).status).toBe(0);
    expect(toolc(root, ["generate", "--check", "--format", "json"])).toMatchObject({
      status: 0,
      stdout: "[]\n",
    });
  });

  it("prints mistakes as one JSON array", () => {
    const root = tempProject({ "contracts/a.yaml": contract("a", { timeot: "1s" }) });
    const { status, stdout } = toolc(root, ["generate", "--format", "json"]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([
      { severity: "error", file: "contracts/a.yaml", line: 9, column: 3 },
    ]);
  });

  it.each([
    ["no contracts folder", {}, 1, "contracts"],
    ["an output folder that cannot be written", { ...TWO, generated: "a file" }, 2, "generated"],
  ])("explains %s without a stack trace", (_, files, code, hint) => {
    const { status, stdout, stderr } = toolc(tempProject(files), ["generate"]);
    expect(status).toBe(code);
    expect(stdout + stderr).toContain(hint);
    expect(stdout + stderr).not.toMatch(STACK);
  });

  it("says which tools are not strict", () => {
    const input = { type: "object", properties: { id: { type: "string" } } };
    const files = Array.from({ length: 30 }, (_, n) => [
      `contracts/t${n}.yaml`,
      contract(`t${n}`, { input }),
    ]);
    const { status, stdout } = toolc(tempProject(Object.fromEntries(files)), ["generate"]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/strict.*anthropic|anthropic.*strict/i);
  });

  it("follows edits, mistakes, new folders and shared files under --watch", async () => {
    const input = { type: "object", properties: { id: { $ref: "../../shared/id.yaml" } } };
    const root = tempProject(TWO);
    const child = spawn(process.execPath, [cli, "generate", "--watch"], { cwd: root });
    onTestFinished(() => void child.kill());
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (printed += chunk));
    const eventually = (read) => expect.poll(read, { timeout: 60_000 });

    await eventually(() => printed).toContain("Watching");
    writeFiles(root, { "contracts/new/v1.yaml": contract("fresh", { input }) });
    await eventually(() => printed).toContain("Nothing was written");
    writeFiles(root, { "shared/id.yaml": { type: "integer" } });
    await eventually(() => readText(root, "generated/tools/fresh.ts")).toContain("id?: number");
    writeFiles(root, { "shared/id.yaml": { type: "string" } });
    await eventually(() => readText(root, "generated/tools/fresh.ts")).toContain("id?: string");
    rmSync(join(root, "contracts/new"), { recursive: true });
    await eventually(() => existsSync(join(root, "generated/tools/fresh.ts"))).toBe(false);
  });
});

describe("schema", () => {
  it("prints only the provider's field, as the API gives it, and writes nothing", async () => {
    const root = tempProject(TWO);
    const { status, stdout } = toolc(root, ["schema", "--provider", "openai"]);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([
      { type: "function", name: "get_order", strict: true },
      { name: "pay_out" },
    ]);
    expect(JSON.parse(stdout)).toEqual((await providerTools({ root, provider: "openai" })).tools);
    expect(existsSync(join(root, "generated"))).toBe(false);
  });

  it("prints the tools that are named", () => {
    const { stdout } = toolc(tempProject(TWO), ["schema", "--provider", "anthropic", "pay_out"]);
    expect(JSON.parse(stdout)).toMatchObject([{ name: "pay_out", input_schema: { type: "object" } }]);
  });

  it("keeps mistakes out of standard output", () => {
    const root = tempProject({ "contracts/a.yaml": contract("a", { timeot: "1s" }) });
    const result = toolc(root, ["schema", "--provider", "mcp"]);
    expect(result).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("timeout") });
  });
});

it.each([true, false])("shows the progress of a long run only on a terminal (%s)", (isTTY) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const written = [];
  const progress = startProgress({ isTTY, write: (text) => written.push(text) });
  progress.update("Compiling", 1, 9);
  vi.advanceTimersByTime(1000);
  progress.update("Compiling", 2, 9);
  progress.clear();
  expect(written).toEqual(isTTY ? ["Compiling [####----------------] 2/9", "\r\x1b[K"] : []);
});
