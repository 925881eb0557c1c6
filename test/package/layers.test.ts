import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/project.js";

// The same order as in docs/architecture.md. A folder imports only those that come after it.
const layersOf = (top) => {
  const page = readFileSync(join(repository, "docs/architecture.md"), "utf8");
  return [...page.matchAll(new RegExp(`^\\| \`${top}/([\\w-]+)\``, "gm"))].map(([, folder]) => folder);
};

function importsOf(top) {
  const files = readdirSync(join(repository, top), { recursive: true }).filter((file) =>
    file.endsWith(".ts"),
  );
  return files.flatMap((file) => {
    const from = posix.join(top, file.replaceAll(sep, "/"));
    const specifiers = readFileSync(join(repository, from), "utf8").matchAll(
      /(?:from |import\()"(\.[^"]+)"/g,
    );
    return [...specifiers].map(([, specifier]) => ({ from, to: posix.join(posix.dirname(from), specifier) }));
  });
}

const folderOf = (path) => (path.split("/").length > 2 ? path.split("/")[1] : undefined);

test.each(["generator", "runtime"])(
  "imports in %s flow one way, through the folders that the docs list",
  (top) => {
    const layers = layersOf(top);
    const folders = readdirSync(join(repository, top), { withFileTypes: true }).filter((entry) =>
      entry.isDirectory(),
    );
    expect(layers.toSorted()).toEqual(folders.map(({ name }) => name).sort());
    const upward = importsOf(top).filter(
      ({ from, to }) =>
        to.startsWith(`${top}/`) && layers.indexOf(folderOf(to)) < layers.indexOf(folderOf(from)),
    );
    expect(upward).toEqual([]);
  },
);

test("the runtime imports nothing else of the project", () => {
  expect(importsOf("runtime").filter(({ to }) => !to.startsWith("runtime/"))).toEqual([]);
});

test("only the command reaches past the runtime's types and values", () => {
  const reaching = importsOf("generator").filter(
    ({ from, to }) =>
      to.startsWith("runtime/") && !["core", "values"].includes(folderOf(to)) && folderOf(from) !== "cli",
  );
  expect(reaching).toEqual([]);
});
