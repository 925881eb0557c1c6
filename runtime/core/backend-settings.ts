/** An HTTP backend in `toolc.yaml`. Any text may hold a `${VARIABLE}`. */
export interface HttpSettings {
  url: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  basic?: { username: string; password: string };
  /** OAuth 2's client credentials grant. */
  oauth?: { tokenUrl: string; clientId: string; clientSecret: string; scopes?: string[] };
  /** The most that is read of an answer. */
  maxBytes?: number;
}

/** An MCP server in `toolc.yaml`. Any text may hold a `${VARIABLE}`. */
export type McpSettings =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { mcp: string; headers?: Record<string, string> };

/** Python executors in `toolc.yaml`. Any text but the folder may hold a `${VARIABLE}`. */
export interface PythonSettings {
  /** Their folder. */
  python: string;
  interpreter?: string;
  env?: Record<string, string>;
}
