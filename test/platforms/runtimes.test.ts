import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { run } from "../support/command.js";
import { tempDirectory } from "../support/project.js";
import { FIRST_VISIT, SECOND_VISIT, shopApplication } from "./shop.js";
import { OBSERVED, SDK, TELEMETRY } from "./telemetry.js";

const MAIN = `
import { memoryLedger, sqliteLedger } from "toolc/runtime";
import { postgresLedger } from "toolc/postgres";
import { openShop, visit } from "./shop.js";

const { LEDGER, REPLAYS } = process.env;
const ledger = !LEDGER ? memoryLedger() : LEDGER.includes("://") ? postgresLedger(LEDGER) : sqliteLedger(LEDGER);
const gateway = openShop(ledger, { replays: REPLAYS });
visit(gateway, "c1")
  .then((result) => console.log(JSON.stringify(result)), (error) => console.log(JSON.stringify(error.message)))
  .then(() => gateway.close());`;

const OBSERVING = `
import { observedVisit } from "./telemetry.js";

// Its gateway is never closed, so the process ends only if no timer holds it.
observedVisit({ prune: true }).then((result) => console.log(JSON.stringify(result)));`;

let root = "";
const program = (name) => join(root, "node_modules/.bin", name);
const deno = (...flags) => [program("deno"), "run", ...flags, "main.js"];

/** Runs a command that must warn of nothing. */
function quietly([command, ...args], env = {}) {
  const { status, stdout, stderr } = run(root, command, args, {
    DENO_NO_UPDATE_CHECK: "1",
    DO_NOT_TRACK: "1",
    ...env,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout && JSON.parse(stdout);
}

beforeAll(() => {
  root = shopApplication(
    { "main.js": MAIN, "observing.js": OBSERVING, "telemetry.js": TELEMETRY, "deno.json": {} },
    ["esbuild@0.28.2", "bun@1.5.0", "deno@2.9.6", ...SDK],
  );
  const bundle = (...args) => {
    const esbuild = [
      program("esbuild"),
      ...args,
      "--bundle",
      "--platform=node",
      "--log-level=warning",
      "--outdir=out",
    ];
    quietly([...esbuild, "--format=esm", "--out-extension:.js=.mjs"]);
    quietly([...esbuild, "--format=cjs", "--out-extension:.js=.cjs"]);
  };
  bundle("main.js");
  // The SDK's CommonJS build cannot be bundled as an ES module.
  bundle("observing.js", "--main-fields=module,main");
});

describe.each([
  ["an esbuild bundle, as an ES module", (name = "main") => [process.execPath, `out/${name}.mjs`]],
  ["an esbuild bundle, as CommonJS", (name = "main") => [process.execPath, `out/${name}.cjs`]],
  ["Bun", (name = "main") => [program("bun"), `${name}.js`]],
  ["Deno", (name = "main") => [program("deno"), "run", "--allow-all", `${name}.js`]],
])("%s", (_, command) => {
  test("checks calls, saves failed turns, and keeps a write in SQLite for the next process", () => {
    const env = { LEDGER: join(tempDirectory(), "ledger.db"), REPLAYS: tempDirectory() };
    expect(quietly(command(), env)).toEqual(FIRST_VISIT);
    expect(readdirSync(env.REPLAYS)).toContainEqual(expect.stringContaining("INVALID_ARGUMENTS"));
    expect(quietly(command(), env)).toEqual(SECOND_VISIT);
  });

  test("gives spans and metrics to the application's providers, and lets the process end", () => {
    expect(quietly(command("observing"))).toEqual(OBSERVED);
  });
});

test("a bundle runs with no node_modules beside it, as on Lambda", () => {
  const alone = join(tempDirectory(), "main.cjs");
  copyFileSync(join(root, "out/main.cjs"), alone);
  expect(quietly([process.execPath, alone])).toEqual(FIRST_VISIT);
});

test("on Deno, only SQLite needs permissions, and it says which", () => {
  // It is the program that reads the environment.
  expect(quietly(deno("--allow-env", "--allow-read=."))).toEqual(FIRST_VISIT);
  const env = { LEDGER: join(tempDirectory(), "ledger.db") };
  expect(quietly(deno("--allow-env", "--allow-read", "--allow-write"), env)).toContain("--allow-all");
});
