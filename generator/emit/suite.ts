import { posix } from "node:path";
import renderSuite from "../../templates/contracts.test.ts.hbs";
import type { Config, TestRunner } from "../config/config.js";
import type { Conventions } from "../config/conventions.js";
import { stringLiteral } from "../print/literal.js";
import { type EmittedFile, emitFile } from "./file.js";
import { specifierOf } from "./specifier.js";
import type { ToolSummary } from "./summary.js";

const SUITE_FILE = "contracts.test.ts";

/** One file for all tools: a test runner takes longer to start a file than to run a tool's tests. */
export function emitSuite(
  tools: ToolSummary[],
  folders: Config,
  { runner, jest, imports, isModule }: Conventions,
): EmittedFile {
  // A folder that holds the generated one is named too, since a file of that name may stand for it.
  const pathTo = (folder: string): string =>
    stringLiteral(
      posix
        .relative(`/${folders.generated}`, `/${folder}`)
        .replace(/^\.\.$/, `../../${posix.basename(folder)}`),
    );
  const requires = jest !== undefined && !jest.isEsm;
  const body = renderSuite({
    tools: tools.length > 0,
    vitest: runner === "vitest",
    jest: runner === "jest",
    node: runner === "node",
    requires,
    from: ownPath(runner, isModule),
    index: stringLiteral(specifierOf(SUITE_FILE, "index.ts", imports.extension)),
    executors: folders.executors && pathTo(folders.executors),
    sandboxes: pathTo(folders.sandboxes),
    replays: pathTo(folders.replays),
  });
  const { path, text } = emitFile(SUITE_FILE, body);
  // The runtime needs Node's globals, which jsdom hides. Jest reads only a file's first comment.
  return { path, text: jest ? `/** @jest-environment node */\n${text}` : text };
}

/** How the suite finds its own file. Only Node's runner goes by the package's type. */
function ownPath(runner: TestRunner | undefined, isModule: boolean): string {
  if (runner === "jest") return "expect.getState().testPath";
  return runner === "vitest" || isModule ? "import.meta.filename" : "__filename";
}
