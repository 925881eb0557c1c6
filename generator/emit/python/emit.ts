import { PROVIDERS } from "../../../runtime/core/wire.js";
import renderClient from "../../../templates/python/client.py.hbs";
import renderContext from "../../../templates/python/context.py.hbs";
import renderExecutor from "../../../templates/python/executor.py.hbs";
import renderExports from "../../../templates/python/exports.py.hbs";
import renderLocal from "../../../templates/python/local.py.hbs";
import renderMain from "../../../templates/python/main.py.hbs";
import renderMessages from "../../../templates/python/messages.py.hbs";
import renderProject from "../../../templates/python/pyproject.toml.hbs";
import renderServer from "../../../templates/python/server.py.hbs";
import renderTypes from "../../../templates/python/types.py.hbs";
import type { Ir } from "../emitter.js";
import { type EmittedFile, emitFile } from "../file.js";
import { toolsIn } from "./names.js";
import { docstring, pythonString } from "./text.js";
import { toolModule } from "./tool.js";

/** The client's classes are written once, for both. */
const FLAVOURS = [
  { prefix: "", async: "", await: "", a: "" },
  { prefix: "Async", async: "async ", await: "await ", a: "a" },
];

/** A formatter that changed the file would make `generate --check` fail. */
function module(path: string, body: string): EmittedFile {
  return emitFile(path, `# fmt: off\n# isort: skip_file\n${body}`, "#");
}

function exporting(doc: string, modules: Record<string, string[]>): string {
  return renderExports({
    doc: docstring([doc]),
    modules: Object.entries(modules).map(([module, names]) => ({ module, names: names.join(", ") })),
    all: Object.values(modules).flat().sort(),
  });
}

/** The emitter of a Python backend's folder: types, a server, and what is the user's to fill in. */
export function emitPythonExecutors(ir: Ir, { backend }: { backend: string }): EmittedFile[] {
  const tools = toolsIn(ir, backend);
  const exports = {
    _context: ["Failure", "Principal", "Reconciliation", "Succeeded"],
    _types: ["ABSENT", "Absent", "to_json"],
  };
  const stubs = tools.map(({ contract, name, module }) => ({
    path: `executors/${module}.py`,
    text: renderExecutor({
      doc: docstring([contract.purpose]),
      module,
      unfilled: pythonString(`${name} is not written yet.`),
    }),
  }));
  const own = [
    { path: "pyproject.toml", text: renderProject({ name: backend }) },
    { path: "executors/__init__.py", text: '"""A module for each tool."""\n' },
    ...stubs,
  ];
  return [
    module("generated/__init__.py", exporting("What executors need beside their tools' types.", exports)),
    module(
      "generated/__main__.py",
      renderMain({ name: pythonString(backend), modules: tools.map(({ module }) => module) }),
    ),
    module("generated/_context.py", renderContext({})),
    module("generated/_server.py", renderServer({})),
    module("generated/_types.py", renderTypes({})),
    module("generated/tools/__init__.py", ""),
    ...tools.map((tool) =>
      module(`generated/tools/${tool.module}.py`, toolModule(tool.contract, tool.name, "executor")),
    ),
    ...own.map((file) => ({ ...file, once: true })),
  ];
}

/** The emitter of the package that calls the tasks API. */
export function emitPythonClient(ir: Ir): EmittedFile[] {
  const tools = toolsIn(ir);
  const exports = {
    _client: ["AsyncGateway", "AsyncTask", "Gateway", "GatewayError", "Task"],
    _messages: ["Approval", "CallResult", "Stop", "ToolName", "Turn", "WaitingApproval"],
    _types: ["ABSENT", "Absent", "to_json"],
  };
  const names = {
    tools: tools.map(({ name }) => pythonString(name)),
    providers: PROVIDERS.filter((name) => name !== "mcp").map(pythonString),
  };
  return [
    module("__init__.py", exporting("A client of the tasks API of `toolc serve --http`.", exports)),
    module("_client.py", renderClient({ flavours: FLAVOURS })),
    module("_local.py", renderLocal({})),
    module("_messages.py", renderMessages(names)),
    module("_types.py", renderTypes({})),
    module("tools/__init__.py", ""),
    ...tools.map((tool) => module(`tools/${tool.module}.py`, toolModule(tool.contract, tool.name, "agent"))),
  ];
}
