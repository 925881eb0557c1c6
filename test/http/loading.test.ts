import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

const SCRIPT = `
await import(${JSON.stringify(new URL("../../dist/http.js", import.meta.url).href)});
console.log(process.moduleLoadList.filter((name) => /^NativeModule (https?|zlib)$/.test(name)).join());`;

test("to import the backend loads none of Node's modules for requests", () => {
  const args = ["--input-type=module", "--eval", SCRIPT];
  expect(execFileSync(process.execPath, args, { encoding: "utf8" }).trim()).toBe("");
});
