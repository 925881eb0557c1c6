import type { CallToolResult } from "@modelcontextprotocol/server";
import type { TaskHost } from "../../gateway/host.js";
import { callerOf, FINDER, misuse, READ_CALLER, WRITE_CALLER } from "./tools.js";

/** The call that a caller's arguments stand for. Its own, JSON text or a value, are left for the gateway to read. */
export function readCall(
  host: TaskHost,
  caller: string,
  given: unknown,
): { name: string; sent: unknown } | { refusal: CallToolResult } {
  const { name, arguments: sent, ...others } = Object(given);
  // A field that is put beside `arguments` must not be dropped, or the tool would run without it.
  if (typeof name !== "string" || name === "" || Object.keys(others).length > 0) {
    const repair = `Give as \`name\` a name from ${FINDER}, and put all of that tool's fields inside \`arguments\`.`;
    return { refusal: misuse(`Nothing was run: ${caller} takes only \`name\` and \`arguments\`.`, repair) };
  }
  const tool = host.findTool(name);
  // Clients run a read-only tool without asking their user.
  if (tool && caller === READ_CALLER && callerOf(tool) !== READ_CALLER) {
    const message = `Nothing was run: ${name} may change something, and ${READ_CALLER} only reads.`;
    return { refusal: misuse(message, `Send the same call to ${WRITE_CALLER}.`) };
  }
  return { name, sent: sent ?? {} };
}
