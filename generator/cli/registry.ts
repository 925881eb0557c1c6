import type { Command } from "./command.js";

export interface Registration {
  /** The name and positional arguments, as yargs writes them. */
  usage: string;
  summary: string;
  load(): Promise<{ command: Command }>;
}

/** In the order that `--help` lists them. A command's code loads only when it is asked for. */
export const COMMANDS: Registration[] = [
  { usage: "init", summary: "Start a project", load: () => import("./commands/init.js") },
  {
    usage: "import [source]",
    summary: "Write contracts for an API description, an MCP server, a module or a list of tools",
    load: () => import("./commands/import.js"),
  },
  { usage: "generate", summary: "Compile the contracts", load: () => import("./commands/generate.js") },
  { usage: "serve", summary: "Serve the tools over MCP", load: () => import("./commands/serve.js") },
  {
    usage: "schema [tools..]",
    summary: "Print a provider's `tools` field as JSON",
    load: () => import("./commands/schema.js"),
  },
  {
    usage: "lint [paths..]",
    summary: "Find ambiguity, in contracts or straight in a list of tools",
    load: () => import("./commands/lint.js"),
  },
  {
    usage: "eval [paths..]",
    summary: "Try a model on cases, and see which tools it confuses",
    load: () => import("./commands/eval.js"),
  },
  {
    usage: "breaking",
    summary: "Find edits that break a released version or weaken a safeguard",
    load: () => import("./commands/breaking.js"),
  },
  { usage: "bump <tool>", summary: "Start a tool's next version", load: () => import("./commands/bump.js") },
  {
    usage: "rename <old> <new>",
    summary: "Give a tool a new name, and keep its records",
    load: () => import("./commands/rename.js"),
  },
  {
    usage: "docs",
    summary: "Write a catalogue of the tools, as one HTML page",
    load: () => import("./commands/docs.js"),
  },
  {
    usage: "ledger",
    summary: "Inspect calls, decide approvals, settle unknown outcomes",
    load: () => import("./commands/ledger.js"),
  },
  {
    usage: "disable <tool>",
    summary: "Stop a tool in every process",
    load: () => import("./commands/disable.js"),
  },
  {
    usage: "enable <tool>",
    summary: "Let a disabled tool run again",
    load: () => import("./commands/enable.js"),
  },
  {
    usage: "replay [bundles..]",
    summary: "Show what broke in a saved turn, and what today's contracts would do",
    load: () => import("./commands/replay.js"),
  },
];
