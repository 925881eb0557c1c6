import type { BackendSettings } from "../config/backends.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Contract } from "../ir/contract.js";
import type { Sources } from "../load/sources.js";
import type { ListedTool } from "./tool-list.js";

export const MODULE = /\.[cm]?[jt]sx?$/i;

/** What the user asked to import. Paths are absolute, or relative to `root`. */
export interface ImportRequest {
  /** A list of tools, an API description, an `mcp.json`, a module, or the URL of an MCP server. */
  file?: string | undefined;
  /** The program of an MCP server, and its arguments. */
  command?: readonly string[] | undefined;
  /** The backend's name. Default: one made from the source's own. */
  backend?: string | undefined;
  /** Only these tools or operations, by the source's names or the contracts'. */
  only?: readonly string[] | undefined;
  /** Only those with any of these tags. */
  tags?: readonly string[] | undefined;
  /** These fields are taken from `context`, and hidden from the model. */
  context?: readonly string[] | undefined;
}

/** What a reader of one kind of source is given. */
export interface SourceContext {
  /** Add what has no file, such as a live server's list, with `sources.add`, so that findings can quote it. */
  sources: Sources;
  config: Config;
  /** Where the contracts go, from the project's root. */
  folder: string;
  /** The backends that earlier imports wrote, each with its file and its `serverOf` as it was then. */
  earlier?: readonly {
    backend?: string | undefined;
    file?: string | undefined;
    server?: string | undefined;
  }[];
}

/** The tools of one source, and what else their contracts need. */
export interface ToolSource {
  tools: ListedTool[];
  findings: Finding[];
  /** For `toolc.yaml`, by name. */
  backends?: Record<string, BackendSettings>;
  /** The folder, inside that of the contracts, for the schemas that its tools share. Its name starts with `_`. */
  sharedFolder?: string;
  /** Further files that the new contracts need, by path from the root. One that exists is left as it is. */
  files?(contracts: readonly Contract[]): Map<string, string>;
}
