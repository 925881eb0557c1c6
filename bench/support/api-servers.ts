import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { installed } from "./peers.js";
import { CLI, NODE } from "./process.js";

/** A program that serves an API description over stdio. */
export interface ApiServer {
  name: string;
  /** What its user does once, in an empty folder, before serving. */
  prepare?(root: string, description: string, url: string): void;
  command(description: string, url: string): [string, ...string[]];
  /** Undoes what a start has kept. */
  forget?(root: string): void;
}

const runNode = (cwd: string, args: string[]): unknown =>
  execFileSync(NODE, args, { cwd, stdio: "pipe", maxBuffer: 1 << 28 });

const toolc: ApiServer = {
  name: "toolc",
  prepare: (root, description) => runNode(root, [CLI, "import", description]),
  command: () => [NODE, CLI, "serve"],
  forget: (root) => rmSync(join(root, ".toolc"), { recursive: true, force: true }),
};

const ivotoby: ApiServer = {
  name: "@ivotoby/openapi-mcp-server",
  command: (description, url) => [
    NODE,
    installed("@ivotoby/openapi-mcp-server/bin/mcp-server.js"),
    ...["--openapi-spec", description, "--api-base-url", url, "--verbose", "false"],
  ],
};

/** What the generated server imports, and the folder that each is installed in. It needs zod 3. */
const GENERATED_NEEDS = {
  "@modelcontextprotocol/sdk": "@modelcontextprotocol/sdk",
  axios: "axios",
  dotenv: "dotenv",
  "json-schema-to-zod": "json-schema-to-zod",
  zod: "zod3",
};

const generator: ApiServer = {
  name: "openapi-mcp-generator",
  prepare(root, description, url) {
    const bin = installed("openapi-mcp-generator/bin/openapi-mcp-generator.js");
    runNode(root, [bin, "--input", description, "--output", ".", "--base-url", url, "--force"]);
    const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022 };
    const { outputText } = ts.transpileModule(readFileSync(join(root, "src/index.ts"), "utf8"), {
      compilerOptions,
    });
    writeFileSync(join(root, "index.js"), outputText);
    for (const [name, folder] of Object.entries(GENERATED_NEEDS)) {
      const link = join(root, "node_modules", name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(installed(folder), link, "junction");
    }
  },
  command: () => [NODE, "index.js"],
};

const FASTMCP = `
import json, os, sys
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"
from fastmcp import FastMCP
FastMCP.from_openapi(json.load(open(sys.argv[1], encoding="utf-8"))).run(show_banner=False)
`;

const python = process.env.BENCH_PYTHON;
const fastMcp: ApiServer[] = python
  ? [{ name: "FastMCP", command: (description) => [python, "-c", FASTMCP, description] }]
  : [];

export const API_SERVERS = [toolc, ivotoby, generator, ...fastMcp];
