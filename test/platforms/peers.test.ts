import { expect, test } from "vitest";
import { succeed } from "./application.js";
import { FIRST_VISIT, shopApplication } from "./shop.js";

const MAIN = `
import { memoryLedger } from "toolc/runtime";
import { openShop, visit } from "./shop.js";

console.log(JSON.stringify(await visit(openShop(memoryLedger()), "c1")));`;

test("installs and runs beside older versions of the peers that it does not use", () => {
  const peers = ["ai@6.0.0", "pg@8.7.3", "esbuild@0.28.2"];
  const root = shopApplication({ "main.js": MAIN }, peers);
  succeed(root, "npm", "ls", "ai", "pg");
  succeed(
    root,
    "npx",
    "esbuild",
    "main.js",
    "--bundle",
    "--platform=node",
    "--format=esm",
    "--outfile=out.js",
  );
  expect(JSON.parse(succeed(root, process.execPath, "out.js"))).toEqual(FIRST_VISIT);
});
