import { join } from "node:path";
import type { ToolVersion } from "../../runtime/core/tool.js";
import { digest } from "../cache/digest.js";
import { OWN_FOLDER } from "../cache/own-folder.js";
import { readSealed, writeSealed } from "../cache/sealed-file.js";
import type { Config } from "../config/config.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import type { PlainTool } from "./live-tool.js";

// Reading a snapshot loads nothing of the compiler, which is what makes a warm start quick.

/** Tasks need the providers' schemas besides MCP's. */
export type Audience = "mcp" | "tasks";

/** A project compiled for `toolc serve`. */
export interface Snapshot {
  config: Config;
  tools: PlainTool[];
}

type Schemas = Pick<ToolVersion, "input" | "output">;

/** The first line of the file. Each version's `Schemas` follow, and only a call parses them. */
interface Head {
  config: Config;
  files: string[];
  inputs: string;
  tools: (Omit<PlainTool, "versions"> & {
    versions: (Omit<ToolVersion, keyof Schemas> & { bytes: number })[];
  })[];
}

/** Servers for both audiences may run in one project, so each has its own files. */
export function ownFile(root: string, name: "snapshot" | "results", audience: Audience): string {
  return join(root, OWN_FOLDER, audience === "mcp" ? name : `${name}-${audience}`);
}

/** Covers which files are contracts, and the content of every file that was read or looked for. */
function inputsOf(sources: Sources, contracts: readonly string[], files: readonly string[]): string {
  return digest(JSON.stringify([contracts.toSorted(), files.map((file) => sources.open(file).fingerprint)]));
}

/** The stored snapshot, if the project's files still give it. */
export function readSnapshot(root: string, audience: Audience = "mcp"): Snapshot | undefined {
  const body = readSealed(root, ownFile(root, "snapshot", audience));
  if (!body) return undefined;
  let end = body.indexOf("\n") + 1;
  const { config, files, inputs, tools }: Head = JSON.parse(body.toString("utf8", 0, end));
  const sources = new Sources(root);
  const found = discoverContracts(sources, config.contracts);
  if (found.findings.length > 0 || inputsOf(sources, found.files, files) !== inputs) return undefined;

  const restore = ({ bytes, ...version }: Head["tools"][0]["versions"][0]): ToolVersion => {
    const start = end;
    end += bytes;
    let parsed: Schemas | undefined;
    const schemas = (): Schemas => {
      parsed ??= JSON.parse(body.toString("utf8", start, start + bytes)) as Schemas;
      return parsed;
    };
    return {
      ...version,
      get input() {
        return schemas().input;
      },
      get output() {
        return schemas().output;
      },
    };
  };
  return { config, tools: tools.map((tool) => ({ ...tool, versions: tool.versions.map(restore) })) };
}

/** `sources` hold the text that was compiled, so an edit made since then is seen by the next start. */
export function writeSnapshot(
  sources: Sources,
  contracts: readonly string[],
  snapshot: Snapshot,
  audience: Audience,
): void {
  const parts: Buffer[] = [];
  const tools = snapshot.tools.map((tool) => ({
    ...tool,
    versions: tool.versions.map(({ input, output, ...version }) => {
      const part = Buffer.from(JSON.stringify({ input, output }));
      parts.push(part);
      return { ...version, bytes: part.length };
    }),
  }));
  const files = sources.filesRead();
  const head: Head = { config: snapshot.config, files, inputs: inputsOf(sources, contracts, files), tools };
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), ...parts]);
  writeSealed(sources.root, ownFile(sources.root, "snapshot", audience), body);
}
