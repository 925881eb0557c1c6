// Whole processes, from no output and no cache. The peers write types and zod validators from the same
// schemas as one OpenAPI document; toolc also writes seven providers' schemas and the executor stubs.
// Node's cache of toolc's own compiled code is warm, as it is after any first command.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { HEY_API, ORVAL, preparePeers, sharedTools } from "./support/peers.js";
import { CLI, measureProcess, medianUsage, NODE_MAJOR, type Usage, usageColumns } from "./support/process.js";
import { editOneContract, importTools, inProject, remove, TOOLC_OUTPUT } from "./support/project.js";
import { printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,100,1000,10000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 5);
/** Above this, toolc is measured against its own time at this size. */
const LARGEST_WITH_PEERS = 1000;

interface Contender {
  name: string;
  args: string[];
  /** The folders that it writes. */
  output: string[];
  before?(root: string): void;
}

const PEERS: Contender[] = [
  { name: "orval", args: ORVAL, output: ["orval"] },
  { name: "hey-api", args: HEY_API, output: ["hey"] },
];
const OURS: Contender[] = [
  { name: "toolc", args: [CLI, "generate"], output: TOOLC_OUTPUT },
  { name: "toolc, after one edit", args: [CLI, "generate"], output: [], before: editOneContract },
];

function megabytesIn(root: string, folders: string[]): string {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, withFileTypes: true }),
  );
  const bytes = files.reduce(
    (sum, file) => sum + (file.isFile() ? statSync(join(file.parentPath, file.name)).size : 0),
    0,
  );
  return folders.length > 0 ? (bytes / 2 ** 20).toFixed(2) : "";
}

/** In turns, so that a noisy moment falls on all alike. */
function race(root: string, contenders: Contender[]): Usage[] {
  const rounds = Array.from({ length: RUNS }, () =>
    contenders.map(({ args, output, before }) => {
      remove(root, output);
      before?.(root);
      return measureProcess(root, args);
    }),
  );
  return contenders.map((_, index) => medianUsage(rounds.map((round) => round[index] as Usage)));
}

let ownBaseline: Usage[] | undefined;
for (const size of SIZES) {
  await inProject((root) => {
    const tools = sharedTools(size);
    const peers = size <= LARGEST_WITH_PEERS ? PEERS : [];
    importTools(root, tools);
    preparePeers(root, tools);
    const contenders = [...peers, ...OURS];
    const usages = race(root, contenders);
    if (size === LARGEST_WITH_PEERS) ownBaseline = usages.slice(peers.length);

    const fastestPeer = Math.min(...usages.slice(0, peers.length).map(({ seconds }) => seconds));
    const compare = ({ seconds }: Usage, index: number): Record<string, string> => {
      if (peers.length > 0)
        return { "Speed against the faster peer": `${(fastestPeer / seconds).toFixed(2)}x` };
      const own = ownBaseline?.[index];
      return own
        ? { [`Time against ${LARGEST_WITH_PEERS} tools`]: `${(seconds / own.seconds).toFixed(1)}x` }
        : {};
    };
    printTable(
      `${size} tools, Node ${NODE_MAJOR}, median of ${RUNS}`,
      contenders.map(({ name, output }, index) => ({
        Generator: name,
        ...usageColumns(usages[index] as Usage),
        "Output MB": megabytesIn(root, output),
        ...compare(usages[index] as Usage, index),
      })),
    );
  });
}
