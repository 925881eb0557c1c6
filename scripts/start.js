// Compiles the example, and shows what became of one of its tools.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const TOOL = "refund_payment";
const root = fileURLToPath(new URL("..", import.meta.url));

function toolc(...args) {
  console.log(`\n$ toolc ${args.join(" ")}`);
  try {
    execFileSync(process.execPath, ["dist/cli.js", ...args], { cwd: root, stdio: "inherit" });
  } catch ({ status }) {
    process.exit(status ?? 1);
  }
}

toolc("generate");

const file = `generated/tools/${TOOL}.ts`;
console.log(`\nWhat the executor of ${TOOL} gets, from ${file}:`);
console.log(/^export type .*?^};/ms.exec(readFileSync(new URL(`../${file}`, import.meta.url), "utf8"))[0]);

toolc("schema", "--provider", "openai", TOOL);
