import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { run, tsc } from "../support/command.js";
import { corpus, readCorpusJson } from "../support/corpus.js";
import { EMIT, evaluate, LOAD_ALL } from "../support/generated.js";
import { repository, tempDirectory, writeFiles } from "../support/project.js";

const OWN_LIST = [
  {
    name: "get_weather",
    description: "Weather in a city.",
    inputSchema: { type: "object", properties: { city: { type: "string" } } },
  },
  { name: "list-cities", description: "Known cities.", inputSchema: { type: "object" } },
];

function succeed(cwd, program, ...args) {
  const { status, stdout, stderr } = run(cwd, program, args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

function packed() {
  const folder = tempDirectory();
  succeed(repository, "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

/** A repository of the sources as they are now, committed or not, with nothing built. */
function gitUrl() {
  const folder = tempDirectory();
  const filter = (path) => !["node_modules", "dist", ".git"].includes(basename(path));
  cpSync(repository, folder, { recursive: true, filter });
  succeed(folder, "git", "init");
  succeed(folder, "git", "add", ".");
  succeed(
    folder,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-m",
    "Sources",
  );
  return `git+${pathToFileURL(folder)}`;
}

it.each([
  ["npm pack", packed],
  ["a git URL", gitUrl],
])(
  "installed from %s, imports a tool list and generates code that compiles and runs",
  { timeout: 600_000 },
  (_, source) => {
    const tools = corpus ? readCorpusJson("toolsets", "github--github-mcp-server.json").tools : OWN_LIST;
    const root = tempDirectory();
    writeFiles(root, { "package.json": { type: "module" }, "tools.json": { tools } });
    succeed(root, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source());
    succeed(root, "npx", "--no", "toolc", "import", "tools.json");
    succeed(root, "npx", "--no", "toolc", "generate");

    const build =
      'import { generate } from "toolc"; console.log(String((await generate({ check: true })).ok));';
    writeFiles(root, { "build.ts": build });
    // With the package's own declarations checked too.
    expect(
      tsc(root, { ...EMIT, skipLibCheck: false, typeRoots: [join(repository, "node_modules/@types")] }),
    ).toBe("");
    expect(evaluate(root, LOAD_ALL)).toBe(tools.length);
    expect(succeed(root, process.execPath, "out/build.js")).toBe("true\n");
  },
);
