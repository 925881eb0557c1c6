import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { repository, writeFiles } from "./project.js";

// These helpers use the package as it ships, so importing them brings dist/ up to date.
execFileSync(process.execPath, [join(repository, "scripts/build.js")], { stdio: "inherit" });

export const cli = join(repository, "dist/cli.js");

export function run(cwd, program, args, env = {}) {
  const options = { cwd, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 1 << 28 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Runs the real command. */
export const toolc = (cwd, args, env = {}) => run(cwd, process.execPath, [cli, ...args], env);

export const BUNDLER = { module: "preserve", moduleResolution: "bundler" };

const STRICTEST = {
  target: "es2023",
  lib: ["es2023"],
  module: "nodenext",
  types: ["node"],
  strict: true,
  noUncheckedIndexedAccess: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  noImplicitReturns: true,
  noPropertyAccessFromIndexSignature: true,
  exactOptionalPropertyTypes: true,
  verbatimModuleSyntax: true,
  isolatedModules: true,
  erasableSyntaxOnly: true,
  skipLibCheck: true,
  noEmit: true,
};

/** Runs tsc over every `.ts` file of a `tempProject`. Answers its errors: `""` where there are none. */
export function tsc(root, compilerOptions = {}) {
  writeFiles(root, { "tsconfig.json": { compilerOptions: { ...STRICTEST, ...compilerOptions } } });
  const compiler = join(repository, "node_modules/typescript/bin/tsc");
  const { stdout, stderr } = run(root, process.execPath, [compiler, "--pretty", "false"]);
  return stdout + stderr;
}
