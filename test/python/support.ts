import { execFile } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { formatText, generate } from "toolc";
import { pythonBackend } from "toolc/python";
import { createGateway, memoryLedger } from "toolc/runtime";
import { onTestFinished } from "vitest";
import { liveTool } from "../../generator/compile/live-tool.js";
import { takeSnapshot } from "../../generator/compile/take-snapshot.js";
import { describeNeeding } from "../support/needs.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";

export const python = process.env.TOOLC_PYTHON;

export const describeInPython = (name, define) =>
  describeNeeding(python, "TOOLC_PYTHON names no interpreter", name, define);

/** As in an activated virtual environment. */
export const pythonEnv = () => ({ PATH: [dirname(python), process.env.PATH].join(delimiter) });

export function runPython(cwd, args, env = {}) {
  const options = { cwd, env: { ...pythonEnv(), HOME: tempDirectory(), ...env }, maxBuffer: 1 << 28 };
  return new Promise((resolve) =>
    execFile(python, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

/** What ruff, and mypy or pyright in their strict modes, find in a folder. */
export async function findingsOf(cwd, checker, paths = ["."]) {
  const strict = join(cwd, "strict.json");
  writeFiles(cwd, { "strict.json": { typeCheckingMode: "strict", include: paths } });
  const args = {
    ruff: ["check", "--no-cache", "--output-format", "concise", "--quiet", ...paths],
    mypy: ["--strict", "--no-error-summary", "--cache-dir", "/dev/null", ...paths],
    pyright: ["--pythonpath", python, "--project", strict],
  }[checker];
  const env = { PYRIGHT_PYTHON_IGNORE_WARNINGS: "1" };
  const { status, stdout, stderr } = await runPython(cwd, ["-m", checker, ...args], env);
  return status === 0 ? "" : stdout + stderr || `exit code ${status}`;
}

export const inPython = (name, fields) => contract(name, { backend: { name: "py" }, ...fields });

/** A generated project whose backend `py` is in the folder `py`, with a client in `client`. */
export async function pythonProject(contracts, files = {}, settings = {}) {
  const root = tempDirectory();
  const backends = { py: { python: "py", ...settings } };
  writeFiles(root, {
    "toolc.yaml": {
      providers: ["openai-chat"],
      executors: false,
      tests: false,
      backends,
      python: { client: "client" },
    },
    ...Object.fromEntries(contracts.map((one) => [`contracts/${one.name}/v${one.version}.yaml`, one])),
    ...files,
  });
  const { ok, diagnostics } = await generate({ root });
  if (!ok) throw new Error(formatText(diagnostics));
  return root;
}

/** A gateway on that project's contracts as they are now. `errors` has what `onError` got. */
export async function gatewayOn(root, options = {}) {
  const { snapshot } = await takeSnapshot(root);
  const backend = pythonBackend("py", {
    interpreter: python,
    ...snapshot.config.backends.py,
    python: join(root, "py"),
  });
  const tools = Object.fromEntries(snapshot.tools.map((tool) => [tool.entry.name, liveTool(tool, backend)]));
  const errors = [];
  const onError = (error) => errors.push(error);
  const gateway = createGateway({
    tools,
    authorize: () => "allow",
    ledger: memoryLedger(),
    onError,
    ...options,
  });
  onTestFinished(() => gateway.close());
  let count = 0;
  const open = (more) =>
    gateway.task({ conversation: `c${++count}`, id: "t", principal: { id: "ada" }, ...more });
  const call = async (name, input = {}, task) =>
    (task ?? (await open())).call({ id: `call${++count}`, name, arguments: input });
  return { gateway, tools, errors, open, call };
}

export const gist = ({ state, error }) => [state, error?.code].filter(Boolean).join(" ");

/** An executor that returns its input, by way of its own model. */
export const ECHO = `from generated import to_json


def run(input, ctx):
    return {"got": to_json(input)}
`;
