// A real model on the corpus's questions, through toolc and through the AI SDK; then on each endpoint of its
// server, whole and streamed. TOOLC_MODEL_URL is a llama-server, and TOOLC_MODEL names its model.
// TOOLC_TUNING=<count> takes questions of the other half, and prints each outcome.
import { isDeepStrictEqual } from "node:util";
import { modelServer, type Outcome, PROTOCOLS, throughAiSdk, throughToolc } from "./support/model-loops.js";
import { gain, interval, permutationTest, sum } from "./support/paired.js";
import { inProject } from "./support/project.js";
import { drawRows, groupOf, isAccepted, type Row } from "./support/questions.js";
import { printTable } from "./support/table.js";

const REPORTED = 200;
const ON_EACH_ENDPOINT = 40;

const server = modelServer();
const tuning = process.env.TOOLC_TUNING;

const isRightChoice = ({ expected }: Row, { ran, refusals }: Outcome): boolean =>
  expected ? ran?.tool === expected.tool : !ran && refusals.length === 0;

const MEASURES: Record<string, (row: Row, outcome: Outcome) => boolean> = {
  "Refused at the first try": (_, { refusals }) => refusals.length > 0,
  "Lost: no call ran after the repair turn": (_, { ran, refusals }) => !ran && refusals.length > 0,
  "Right choice": isRightChoice,
  "Right choice and arguments": (row, outcome) =>
    isRightChoice(row, outcome) && isAccepted(row.expected?.accepted ?? {}, outcome.ran?.input),
};

const percent = (share: number): string => (share * 100).toFixed(1);

async function compare(project: string, rows: Row[]): Promise<void> {
  const results: { row: Row; ours: Outcome; theirs: Outcome }[] = [];
  for (const row of rows) {
    const [ours, theirs] = [await throughToolc(server, project, row), await throughAiSdk(server, row)];
    results.push({ row, ours, theirs });
    if (tuning) console.log(JSON.stringify({ id: row.id, expected: row.expected, ours, theirs }));
  }
  const table = Object.entries(MEASURES).map(([measure, holds]) => {
    const pairs = results.map(({ row, ours, theirs }) => ({
      group: groupOf(row),
      ours: holds(row, ours),
      theirs: holds(row, theirs),
    }));
    return {
      measure,
      toolc: pairs.filter(({ ours }) => ours).length,
      "AI SDK": pairs.filter(({ theirs }) => theirs).length,
      "difference, points": percent(sum(pairs.map(gain)) / pairs.length),
      "95% interval": interval(pairs, gain).map(percent).join(" to "),
      p: permutationTest(pairs).toFixed(3),
    };
  });
  const tokens = (side: "ours" | "theirs"): number =>
    Math.round(sum(results.map((result) => result[side].tokens)) / rows.length);
  printTable(`${rows.length} questions on ${server.model}`, table);
  console.log(`\nTokens a question: toolc ${tokens("ours")}, AI SDK ${tokens("theirs")}`);
}

async function onEachEndpoint(project: string, rows: Row[]): Promise<void> {
  const table = [];
  for (const protocol of PROTOCOLS) {
    const results: { row: Row; whole: Outcome; streamed: Outcome }[] = [];
    for (const row of rows) {
      const whole = await throughToolc(server, project, row, protocol);
      results.push({ row, whole, streamed: await throughToolc(server, project, row, protocol, true) });
      if (tuning) console.log(JSON.stringify({ protocol, ...results.at(-1), row: row.id }));
    }
    const counts = Object.entries(MEASURES).map(([measure, holds]) => [
      measure,
      results.filter(({ row, whole }) => holds(row, whole)).length,
    ]);
    const alike = results.filter(({ whole, streamed }) =>
      isDeepStrictEqual([whole.ran, whole.endings], [streamed.ran, streamed.endings]),
    );
    table.push({ protocol, ...Object.fromEntries(counts), "The same call streamed": alike.length });
  }
  printTable(`${rows.length} questions through toolc, on each endpoint`, table);
}

await inProject(async (project) => {
  const half = tuning ? "tuning" : "held-out";
  await compare(project, drawRows(half, Number(tuning ?? REPORTED)));
  await onEachEndpoint(project, drawRows(half, Math.min(ON_EACH_ENDPOINT, Number(tuning ?? REPORTED) / 4)));
});
