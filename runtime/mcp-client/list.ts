import { resolve } from "node:path";
import type { Environment } from "../core/backend.js";
import type { McpSettings } from "../core/backend-settings.js";
import type { Json, JsonObject } from "../core/json.js";
import { REDACTED } from "../core/redactor.js";
import { Connection } from "./connection.js";
import { START_MS } from "./limits.js";
import { readSettings } from "./settings.js";

/** Starts a server in `root`, reads its tools and stops it. Neither they nor an error's message hold a credential. */
export async function listServer(
  name: string,
  written: McpSettings,
  env: Environment,
  root: string,
  timeoutMs = START_MS,
): Promise<JsonObject[]> {
  const { settings, redactor } = readSettings(name, written, env);
  const connection = new Connection(
    "mcp" in settings ? settings : { ...settings, cwd: resolve(root, settings.cwd ?? "") },
  );
  try {
    await connection.open(timeoutMs);
    const listed = JSON.stringify(redactor.value(await connection.listTools(timeoutMs)));
    // The gateway would send such a default as it stands. Left out, it is the server's to fill in.
    const isSpoilt = (key: string, value: Json): boolean =>
      key === "default" && JSON.stringify(value).includes(REDACTED);
    return JSON.parse(listed, (key, value) => (isSpoilt(key, value) ? undefined : value));
  } catch (error) {
    throw new Error(`It cannot be used: ${connection.explain(error, redactor)}`);
  } finally {
    await connection.close();
  }
}
