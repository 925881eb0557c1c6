import { posix } from "node:path";
import renderSuite from "../../templates/contracts.test.ts.hbs";
import { type EmittedFile, emitFile } from "./file.js";
import { stringLiteral } from "./literal.js";
import type { ToolSummary } from "./summary.js";

type Folders = Record<"generated" | "executors" | "sandboxes" | "replays", string>;

/** One file for all tools: a test runner takes longer to start a file than to run a tool's tests. */
export function emitSuite(tools: ToolSummary[], folders: Folders): EmittedFile {
  const pathTo = (folder: string): string =>
    stringLiteral(posix.relative(`/${folders.generated}`, `/${folder}`));
  const body = renderSuite({
    tools: tools.map(({ name, errorCodes }) => ({
      name: stringLiteral(name),
      errors: errorCodes.map(stringLiteral).join(", "),
    })),
    executors: pathTo(folders.executors),
    sandboxes: pathTo(folders.sandboxes),
    replays: pathTo(folders.replays),
  });
  return emitFile("contracts.test.ts", body);
}
