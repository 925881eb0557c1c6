// What the runtime adds to a Worker: a gateway without its tools, bundled as wrangler does it.
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { REPOSITORY } from "./support/project.js";
import { printTable } from "./support/table.js";

const TARGET_KB = 120;

const WORKER = `
import { createGateway, memoryLedger } from "./dist/runtime.js";

export default {
  async fetch(request, { tools, executors }) {
    const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
    const task = await gateway.task({ provider: "openai", conversation: "c1", id: "m1", principal: { id: "me" } });
    return Response.json(await task.handle(await request.json()));
  },
};`;

function bundle(contents: string): { code: Uint8Array; bytesByFile: [string, number][] } {
  const { outputFiles, metafile } = buildSync({
    stdin: { contents, resolveDir: REPOSITORY },
    absWorkingDir: REPOSITORY,
    bundle: true,
    minify: true,
    format: "esm",
    external: ["node:*"],
    metafile: true,
    write: false,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return {
    code: outputFiles[0]?.contents as Uint8Array,
    bytesByFile: inputs.map(([file, { bytesInOutput }]) => [file, bytesInOutput]),
  };
}

const kilobytes = (bytes: number): string => (bytes / 1000).toFixed(1);

const { code } = bundle(WORKER);
printTable("The runtime in a Worker with one provider, in KB", [
  {
    Minified: kilobytes(code.length),
    Gzipped: kilobytes(gzipSync(code).length),
    "Target, minified": TARGET_KB,
  },
]);

// The package's chunks mix the folders, so the profile is taken from the sources.
const folders = new Map<string, number>();
for (const [file, bytes] of bundle(WORKER.replace("./dist/runtime.js", "./runtime/index.ts")).bytesByFile) {
  const folder = /(?<=node_modules\/)(@[^/]+\/)?[^/]+|^runtime\/.*(?=\/)/.exec(file)?.[0];
  if (folder) folders.set(folder, (folders.get(folder) ?? 0) + bytes);
}
printTable(
  "By folder",
  [...folders]
    .sort(([, a], [, b]) => b - a)
    .map(([folder, bytes]) => ({ Folder: folder, KB: kilobytes(bytes) })),
);
