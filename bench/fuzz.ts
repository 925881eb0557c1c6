// Over a million seeded inputs for toolc's readers and servers.
// FUZZ_INPUTS, FUZZ_SEED and FUZZ_TARGET (part of a name) change the run.
import { fuzz, TARGETS } from "../test/fuzz/fuzz.js";
import { printTable } from "./support/table.js";

const TOTAL = Number(process.env.FUZZ_INPUTS ?? 1_000_000);
const SEED = Number(process.env.FUZZ_SEED ?? 2);
/** Every input is small, so one that takes this long has met a loop that is all but endless. */
const HANG_MS = 2000;

const rows: Record<string, string | number>[] = [];
for (const target of TARGETS.filter(({ name }) => name.includes(process.env.FUZZ_TARGET ?? ""))) {
  const { inputs, outcomes, faults, slowestMs } = await fuzz(target, TOTAL, SEED);
  for (const fault of faults) console.error(`${target.name}: ${fault}\n`);
  if (faults.length > 0 || slowestMs > HANG_MS) process.exitCode = 1;
  rows.push({
    Parser: target.name,
    Inputs: inputs,
    Faults: faults.length,
    "Slowest, ms": Math.round(slowestMs),
    Outcomes: Object.entries(outcomes)
      .map((entry) => entry.join(" "))
      .join(", "),
  });
}
printTable(`Fuzzing, seed ${SEED}`, rows);
