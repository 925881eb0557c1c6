import { isDeepStrictEqual } from "node:util";
import { moduleName } from "../../generator/emit/python/names.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { applyDefaults } from "../../runtime/values/defaults.js";
import { loadFolder } from "../support/contracts.js";
import { samplesOf } from "../support/lowering.js";
import { writeFiles } from "../support/project.js";
import { ECHO, gatewayOn, runPython } from "./support.js";

/** Reads each line as the client's type, and writes it out again. */
const THROUGH_CLIENT = `
import importlib, json, pathlib
from client import to_json
from pydantic import TypeAdapter

for line in pathlib.Path("samples.jsonl").read_bytes().split(b"\\n"):
    module, side, value = json.loads(line)
    tool = importlib.import_module("client.tools." + module).TOOL
    parse = tool.parse_input if side == "input" else tool.parse_output
    parsed = parse(value)
    dumped = TypeAdapter(getattr(importlib.import_module("client.tools." + module), side.title())).dump_python(parsed, mode="json")
    if to_json(parsed) != value or dumped != value:
        print(line)
`;

/** Sends valid inputs to every tool of a project, and returns those that did not reach its executor unchanged. */
export async function changedSamples(root, count) {
  const contracts = (await loadFolder(root)).tools.map(({ versions }) => versions.at(-1));
  writeFiles(
    root,
    Object.fromEntries(contracts.map(({ name }) => [`py/executors/${moduleName(name)}.py`, ECHO])),
  );
  const { tools, gateway } = await gatewayOn(root);
  const client = Object.values(tools)[0].backend.open({});
  const ctx = { principal: { id: "ada" }, idempotencyKey: "", conversationId: "", taskId: "", callId: "" };
  const changed = [];
  const lines = [];
  let sent = 0;
  for (const { name, version, policy, input, output } of contracts) {
    for (const sample of samplesOf(input, count)) {
      const values = applyDefaults(validatorFor(input), sample);
      const { got } = await client
        .run({ ...policy, version }, values, { ...ctx, signal: new AbortController().signal })
        .catch((error) => ({ got: error.message }));
      if (!isDeepStrictEqual(got, JSON.parse(JSON.stringify(values)))) changed.push({ name, values, got });
      lines.push([moduleName(name), "input", sample]);
      sent++;
    }
    for (const sample of output ? samplesOf(output, count) : [])
      lines.push([moduleName(name), "output", sample]);
  }
  await Promise.all([client.close(), gateway.close()]);
  writeFiles(root, { "samples.jsonl": lines.map((line) => JSON.stringify(line)).join("\n") });
  const { stdout, stderr } = await runPython(root, ["-W", "error", "-c", THROUGH_CLIENT]);
  return { sent, changed: changed.slice(0, 3), changedInClient: (stdout + stderr).slice(0, 3000) };
}
