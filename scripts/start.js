// Compiles the example, then plays a scripted conversation against it.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

function node(...args) {
  try {
    execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
  } catch ({ status }) {
    process.exit(status ?? 1);
  }
}

console.log("$ toolc generate");
node("dist/cli.js", "generate");
node("--import", "tsx", "example/main.ts");
