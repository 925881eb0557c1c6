// What a model, a client of `toolc serve` or a backend can send without bound. Each case has a process of its own,
// under a cap on memory and time. Then the assembly of one large argument from small pieces.
import { fileURLToPath } from "node:url";
import { assemble } from "../dist/runtime.js";
import { scriptedStream } from "../dist/testing.js";
import { ANSWERS, BACKEND_PROJECT } from "./support/excessive-answers.js";
import { CASES, CONTRACT, PROVIDERS } from "./support/excessive-calls.js";
import { REQUESTS, sendToServer } from "./support/excessive-requests.js";
import { CLI, measureProcess, usageColumns } from "./support/process.js";
import { inProject, write } from "./support/project.js";
import { median, printTable } from "./support/table.js";

const HEAP_CAP_MEGABYTES = Number(process.env.BENCH_HEAP ?? 256);
const TIME_CAP_SECONDS = 30;
const PIECE_LENGTH = 4;
const HEAP_CAP = `--max-old-space-size=${HEAP_CAP_MEGABYTES}`;
const CAPS = `with a heap of ${HEAP_CAP_MEGABYTES} MB and ${TIME_CAP_SECONDS} seconds`;

type Row = Record<string, string | number>;

const isChosen = ({ title }: { title: string }): boolean => title.includes(process.env.BENCH_CASE ?? "");

function failed(title: string, error: unknown): Row {
  console.error(`${title}: ${(error as Error).message.slice(0, 800)}`);
  process.exitCode = 1;
  return { Input: title, Answer: "FAILED", Seconds: "" };
}

/** `script` plays the case that its argument names. */
function play(
  root: string,
  heading: string,
  script: string,
  cases: { title: string; expected: RegExp }[],
): void {
  const node = [
    HEAP_CAP,
    "--import",
    import.meta.resolve("tsx"),
    fileURLToPath(new URL(script, import.meta.url)),
  ];
  const rows = cases.filter(isChosen).map(({ title, expected }): Row => {
    try {
      const { stdout, ...usage } = measureProcess(root, [...node, title], [0], TIME_CAP_SECONDS * 1000);
      if (!expected.test(stdout)) throw new Error(stdout);
      return { Input: title, Answer: stdout.trim(), ...usageColumns(usage) };
    } catch (error) {
      return { ...failed(title, error), "CPU seconds": "", "Peak MB": "" };
    }
  });
  if (rows.length > 0) printTable(`${heading}, ${CAPS}`, rows);
}

await inProject(async (root) => {
  write(root, "contracts/note.yaml", JSON.stringify(CONTRACT));
  measureProcess(root, [CLI, "generate"]);
  play(root, "Through the gateway", "support/excessive-call.ts", CASES);

  const rows: Row[] = [];
  for (const request of REQUESTS.filter(isChosen)) {
    try {
      const { status, seconds } = await sendToServer(
        root,
        [HEAP_CAP],
        request,
        AbortSignal.timeout(TIME_CAP_SECONDS * 1000),
      );
      if (status !== request.expected) throw new Error(`It answered ${status}.`);
      rows.push({ Input: request.title, Answer: status, Seconds: seconds.toFixed(2) });
    } catch (error) {
      rows.push(failed(request.title, error));
    }
  }
  if (rows.length > 0) printTable(`To toolc serve, ${CAPS}`, rows);
});

await inProject((root) => {
  for (const [path, text] of Object.entries(BACKEND_PROJECT)) write(root, path, text);
  measureProcess(root, [CLI, "generate"]);
  play(root, "From a backend", "support/excessive-answer.ts", ANSWERS);
});

/** Gemini's scripted stream has each call whole. Vertex sends it in pieces. */
function streamOf(provider: (typeof PROVIDERS)[number], text: string): object[] {
  if (provider !== "gemini") {
    return scriptedStream(
      provider,
      { calls: [{ name: "note", arguments: { text } }] },
      { chunk: PIECE_LENGTH },
    );
  }
  const chunk = (functionCall: object): object => ({
    candidates: [{ content: { parts: [{ functionCall }] } }],
  });
  const pieces = Array.from({ length: text.length / PIECE_LENGTH }, (_, index) => {
    const [start, end] = [index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH];
    const entry = {
      jsonPath: "$.text",
      stringValue: text.slice(start, end),
      willContinue: end < text.length,
    };
    return chunk({ partialArgs: [entry], willContinue: true });
  });
  return [
    chunk({ name: "note", willContinue: true }),
    ...pieces,
    chunk({}),
    { candidates: [{ finishReason: "STOP" }] },
  ];
}

async function assemblyMs(provider: (typeof PROVIDERS)[number], length: number): Promise<number> {
  const text = "word ".repeat(length / 5);
  const events = streamOf(provider, text);
  const times: number[] = [];
  for (let run = 0; run < 3; run++) {
    const start = process.cpuUsage();
    const response = await assemble(provider, events as never);
    const { user, system } = process.cpuUsage(start);
    if (!JSON.stringify(response).includes(text)) throw new Error(`${provider} lost a part of the argument.`);
    times.push((user + system) / 1000);
  }
  return Math.round(median(times));
}

const rows: Row[] = [];
for (const provider of PROVIDERS) {
  rows.push({
    Provider: provider,
    "100 KB": await assemblyMs(provider, 1e5),
    "1 MB": await assemblyMs(provider, 1e6),
  });
}
printTable(`Assembling one argument from pieces of ${PIECE_LENGTH} characters, in CPU milliseconds`, rows);
