import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readFiles, tempDirectory, writeFiles } from "./project.js";

it("reads no file through a link, so that no test can write back into the checkout", () => {
  const [root, elsewhere] = [tempDirectory(), tempDirectory()];
  writeFiles(root, { "a/own.txt": "own" });
  writeFiles(elsewhere, { "other.txt": "other" });
  symlinkSync(elsewhere, join(root, "a/link"), "junction");
  expect(readFiles(root)).toEqual({ "a/own.txt": "own" });
});
