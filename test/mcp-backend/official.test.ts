import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { importTools } from "toolc";
import { expect, test } from "vitest";
import { connect } from "../adapters/mcp-support.js";
import { cli } from "../support/command.js";
import { readFiles, repository, tempDirectory, tempProject, writeFiles } from "../support/project.js";

const data = join(tempDirectory(), "data");
const at = (name) => join(data, name);
const PNG = Buffer.from("\x89PNG\r\n\x1a\n and some more bytes than that", "latin1");
const ann = { name: "Ann", entityType: "person", observations: ["Sings"] };
const knows = { from: "Ann", to: "Bo", relationType: "knows" };

/** By server: its further settings, and calls of every tool. The last of a failing call is `true`. */
const SERVERS = {
  filesystem: [
    { args: [data] },
    [
      ["list_allowed_directories", {}],
      ["create_directory", { path: at("sub") }],
      ["write_file", { path: at("sub/a.txt"), content: "one\ntwo é 😀\n" }],
      ["edit_file", { path: at("sub/a.txt"), edits: [{ oldText: "one", newText: "1" }], dryRun: true }],
      ["edit_file", { path: at("sub/a.txt"), edits: [{ oldText: "one", newText: "1" }] }],
      ["edit_file", { path: at("sub/a.txt"), edits: [{ oldText: "none", newText: "0" }] }, true],
      ["move_file", { source: at("sub/a.txt"), destination: at("b.txt") }],
      ["read_file", { path: at("b.txt") }],
      ["read_text_file", { path: at("b.txt"), head: 1 }],
      ["read_text_file", { path: at("empty.bin") }],
      ["read_text_file", { path: at("missing") }, true],
      ...["p.png", "s.wav", "x.bin", "empty.bin"].map((name) => ["read_media_file", { path: at(name) }]),
      ["read_multiple_files", { paths: [at("b.txt"), at("missing")] }],
      ["list_directory", { path: data }],
      ["list_directory_with_sizes", { path: data }],
      ["directory_tree", { path: data }],
      ["search_files", { path: data, pattern: "*.txt" }],
      ["get_file_info", { path: at("b.txt") }],
    ],
  ],
  memory: [
    { env: { MEMORY_FILE_PATH: at("memory.jsonl") } },
    [
      ["create_entities", { entities: [ann, { ...ann, name: "Bo" }] }],
      ["create_relations", { relations: [knows] }],
      ["add_observations", { observations: [{ entityName: "Ann", contents: ["Rows"] }] }],
      ["add_observations", { observations: [{ entityName: "Cy", contents: ["Rows"] }] }, true],
      ["search_nodes", { query: "rows" }],
      ["open_nodes", { names: ["Ann", "Bo"] }],
      ["delete_observations", { deletions: [{ entityName: "Ann", observations: ["Sings"] }] }],
      ["delete_relations", { relations: [knows] }],
      ["delete_entities", { entityNames: ["Bo"] }],
      ["read_graph", {}],
    ],
  ],
  everything: [
    { env: { COLOUR: "blue" } },
    [
      ["echo", { message: "Hello" }],
      ["get-sum", { a: 1, b: 2.5 }],
      ["get-env", {}],
      ["get-tiny-image", {}],
      ["get-annotated-message", { messageType: "error", includeImage: true }],
      ["get-resource-links", { count: 4 }],
      ["get-resource-reference", {}],
      ["get-resource-reference", { resourceType: "Blob", resourceId: 2 }],
      ["get-structured-content", { location: "Chicago" }],
      // Always with `data`, whose default is an address on the internet.
      ["gzip-file-as-resource", { data: "data:text/plain,hello", outputType: "resource" }],
      ["gzip-file-as-resource", { data: "data:text/plain,hello", name: "a.gz" }],
      ["trigger-long-running-operation", { duration: 0.1, steps: 2 }],
      ["toggle-simulated-logging", {}],
      ["toggle-subscriber-updates", {}],
    ],
  ],
};

const settingsOf = (name, { args = [], env }) => ({
  command: process.execPath,
  args: [join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  env,
});

/** Without the times of day, which the servers put in texts and blobs. */
const timeless = (value) =>
  JSON.parse(JSON.stringify(value), (key, part) => {
    if (key === "text" || key === "content" || key === "blob") {
      if (typeof part !== "string") return part;
      return (key === "blob" ? atob(part) : part).replace(/\d+:\d\d:\d\d/g, "");
    }
    return part;
  });

async function play(place, calls) {
  rmSync(data, { recursive: true, force: true });
  mkdirSync(data);
  writeFiles(data, { "p.png": PNG, "s.wav": PNG, "x.bin": PNG, "empty.bin": "" });
  const { client, tools } = await connect("v1", { ...place, stderr: "ignore" });
  const results = [];
  const progress = [];
  for (const [name, input] of calls) {
    const onprogress = (report) => report.total && progress.push(Math.round(report.progress));
    results.push(timeless(await client.callTool({ name, arguments: input }, undefined, { onprogress })));
  }
  // It would not end by itself.
  if (tools.some(({ name }) => name === "get-sum")) process.kill(client.transport.pid);
  return { tools, results, progress, files: readFiles(data) };
}

test.each(Object.entries(SERVERS))(
  "the official %s server behaves through toolc serve as it does directly",
  async (name, [more, calls]) => {
    const settings = settingsOf(name, more);
    const direct = await play(settings, calls);
    const root = tempProject({ "mcp.json": { mcpServers: { [name]: settings } } });
    const { diagnostics } = await importTools({ root, file: "mcp.json" });
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    const served = await play({ command: process.execPath, args: [cli, "serve"], cwd: root }, calls);

    const callable = direct.tools.filter(({ execution }) => execution?.taskSupport !== "required");
    expect(new Set(calls.map(([tool]) => tool))).toEqual(new Set(callable.map((tool) => tool.name)));
    const outline = (tools) =>
      Object.fromEntries(
        tools.map(({ name, title, description, inputSchema, outputSchema, annotations }) => [
          name,
          [
            title,
            description,
            Object.keys(inputSchema.properties ?? {}),
            outputSchema?.required,
            annotations.readOnlyHint,
          ],
        ]),
      );
    expect(outline(served.tools)).toEqual(outline(callable));
    for (const [index, [tool, , fails]] of calls.entries()) {
      const [theirs, ours] = [direct.results[index], served.results[index]];
      expect([theirs.isError, ours.isError], tool).toEqual([fails, fails]);
      if (fails) expect(JSON.parse(ours.content[0].text).error.details).toBe(theirs.content[0].text);
      else expect(ours, tool).toEqual(theirs);
    }
    expect(served.files).toEqual(direct.files);
    expect(served.progress[0]).toBe(direct.progress[0]);
  },
  60_000,
);
