import { expect, test } from "vitest";
import { toolc } from "../support/command.js";
import { contract, tempProject } from "../support/project.js";

// A right-to-left override, an isolate, a mark, a C1 control, a line separator and an invisible tag.
const HIDDEN = "\u202e\u2066\u200f\u009b\u2028\u{e0041}";
const name = `é${HIDDEN}`;
const broken = tempProject({ "contracts/a.yaml": contract("a", { [name]: 1 }) });
const sound = tempProject({
  "contracts/a.yaml": contract("a", { purpose: name }),
  "tools.json": [{ name, inputSchema: "{}" }],
  "toolc.yaml": { lint: { sets: { [name]: ["a"] } } },
});

test.each([
  ["generate --format json", broken],
  ["generate --format sarif", broken],
  ["lint --format sarif", broken],
  ["docs --format json", broken],
  ["import tools.json --format json", sound],
  ["lint --cost --format json", sound],
  ["schema --provider openai", sound],
])("toolc %s escapes what a reader cannot see, and loses none of it", (command, root) => {
  const { stdout } = toolc(root, command.split(" "));
  expect(stdout).toContain("é\\u202e\\u2066\\u200f\\u009b\\u2028\\udb40\\udc41");
  expect([...HIDDEN].filter((character) => stdout.includes(character))).toEqual([]);
  expect(JSON.stringify(JSON.parse(stdout))).toContain(name);
});
