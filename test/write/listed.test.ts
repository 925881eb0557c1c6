import { expect, test } from "vitest";
import { planListed } from "../../generator/write/listed.js";
import { tempDirectory, writeFiles } from "../support/project.js";

test("a list of toolc's files may name a folder, or what can be no file", () => {
  const root = tempDirectory();
  const list = ["tools", "tools/old.py/more", "x".repeat(300), "tools/old.py"].join("\n");
  writeFiles(root, { "out/.toolc-files": list, "out/tools/old.py": "pass" });
  expect(planListed(root, "out", []).changes.map(({ path }) => path)).toEqual([
    "tools/old.py",
    ".toolc-files",
  ]);
});
