import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { describe, expect, test } from "vitest";
import { repository } from "../support/project.js";

const read = (path) => readFileSync(join(repository, path), "utf8");

/** Each folder or file that starts a row of docs/internals/architecture.md, with the row's number. One row may name several. */
const ROWS = new Map(
  [...read("docs/internals/architecture.md").matchAll(/^\| (`(?:generator|runtime)\/[^|]+)\|/gm)].flatMap(
    ([, cell], row) => [...cell.matchAll(/`([^`]+?)\/?`/g)].map(([, path]) => [path, row]),
  ),
);

const filesOf = (top) =>
  readdirSync(join(repository, top), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => posix.join(top, file.replaceAll(sep, "/")));

/** Static, dynamic and type-only imports alike. */
function importsOf(top) {
  return filesOf(top).flatMap((from) =>
    [...read(from).matchAll(/(?:^(?:import|export|\}).* from |import\(\s*|^import )"(\.[^"]+)"/gm)].map(
      ([, specifier]) => ({
        from,
        to: posix.join(posix.dirname(from), specifier.replace(/\.js$/, ".ts")),
      }),
    ),
  );
}

/** An import as one between two entries of a folder: the innermost folder that holds both its ends. */
function betweenSiblings({ from, to }) {
  const [source, target] = [from.split("/"), to.split("/")];
  const depth = source.findIndex((name, index) => name !== target[index]) + 1;
  return { from: source.slice(0, depth).join("/"), to: target.slice(0, depth).join("/") };
}

const isFolder = (path) => !path.endsWith(".ts");
const hasRows = (folder) => [...ROWS.keys()].some((path) => posix.dirname(path) === folder);

/** One cycle for each import that closes one. */
function cyclesIn(imports) {
  const targets = new Map();
  for (const { from, to } of imports) targets.set(from, (targets.get(from) ?? new Set()).add(to));
  const cycles = [];
  const done = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) cycles.push([...trail.slice(trail.indexOf(node)), node].join(" -> "));
    else if (!done.has(node)) {
      for (const next of targets.get(node) ?? []) visit(next, [...trail, node]);
      done.add(node);
    }
  };
  for (const node of targets.keys()) visit(node, []);
  return cycles;
}

describe.each(["generator", "runtime"])("in %s", (top) => {
  const imports = importsOf(top).filter(({ to }) => to.startsWith(`${top}/`));

  test("the docs list only what exists, and all of a folder's subfolders or none", () => {
    const listed = [...ROWS.keys()].filter((path) => path.startsWith(`${top}/`));
    expect(listed.filter((path) => !existsSync(join(repository, path)))).toEqual([]);
    expect(hasRows(top)).toBe(true);
    const unlisted = [...new Set(listed.map(posix.dirname))].flatMap((folder) =>
      readdirSync(join(repository, folder), { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && !ROWS.has(`${folder}/${entry.name}`))
        .map(({ name }) => `${folder}/${name}`),
    );
    expect(unlisted).toEqual([]);
  });

  test("imports lead down the rows of the docs", () => {
    // A file without a row, such as an entry point, stands above the rows of its folder.
    const rowOf = (path) => ROWS.get(path) ?? -1;
    const upward = imports.filter((one) => {
      const { from, to } = betweenSiblings(one);
      return rowOf(to) < rowOf(from);
    });
    expect(upward).toEqual([]);
  });

  test("folders form no cycle", () => {
    const amongFolders = imports
      .map(betweenSiblings)
      .filter(({ from, to }) => isFolder(from) && isFolder(to));
    expect(cyclesIn(amongFolders)).toEqual([]);
  });

  test("files form no cycle", () => {
    expect(cyclesIn(imports)).toEqual([]);
  });
});

test("the runtime imports nothing else of the project", () => {
  expect(importsOf("runtime").filter(({ to }) => !to.startsWith("runtime/"))).toEqual([]);
});

test("only the command, eval and the import of MCP servers, reach past the runtime's types and values", () => {
  const isAllowed = ({ from, to }) =>
    from.startsWith("generator/cli/") ||
    from.startsWith("generator/eval/") ||
    (from.startsWith("generator/import/mcp/") && to.startsWith("runtime/mcp-client/"));
  const reaching = importsOf("generator").filter(
    (one) => /^runtime\/(?!core\/|values\/)/.test(one.to) && !isAllowed(one),
  );
  expect(reaching).toEqual([]);
});

const ADAPTERS = ["runtime/ai", "runtime/agents", "runtime/langchain", "runtime/mcp", "runtime/frameworks"];

test.each(ADAPTERS)("%s imports only the gateway's host and api", (adapter) => {
  const allowed = [`${adapter}/`, "runtime/frameworks/", "runtime/gateway/host.ts", "runtime/gateway/api/"];
  expect(importsOf(adapter).filter(({ to }) => !allowed.some((start) => to.startsWith(start)))).toEqual([]);
});

test("one file changes the records of calls", () => {
  const writers = filesOf("runtime").filter((file) => /\.(put|delete)\(\s*"call"/.test(read(file)));
  expect(writers).toEqual(["runtime/ledger/transitions.ts"]);
});
