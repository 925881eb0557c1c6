import { breaking, importTools } from "toolc";
import { expect, test } from "vitest";
import { corpus, readCorpusLines } from "../support/corpus.js";
import { tempProject } from "../support/project.js";
import { closed, draw, generator, judgeOf } from "./independent.js";

const SAMPLES = 1500;

/** The top-level fields at which the last value was refused. */
const faultsOf = (judge) =>
  judge.errors.map(
    ({ instancePath, params }) =>
      `${instancePath}/${params.missingProperty ?? params.additionalProperty ?? ""}`.split("/")[1],
  );

test.runIf(corpus)("on 101 real edits, every break that sampling finds has a true witness", async () => {
  const edits = readCorpusLines("evolution.jsonl");
  const [against, root] = await Promise.all(
    ["before", "after"].map(async (side) => {
      const tools = edits.map((edit, index) => ({ ...edit[side], name: `edit_${index}` }));
      const folder = tempProject({ "tools.json": { tools } });
      await importTools({ root: folder, file: "tools.json" });
      return folder;
    }),
  );
  const { diagnostics, tools } = await breaking({ root, against });
  expect(tools).toHaveLength(101);

  const tally = { sampled: 0, reported: 0, witnesses: 0, undecided: 0 };
  for (const [index, { id, before, after }] of edits.entries()) {
    const own = diagnostics.filter(({ file }) => file.includes(`/edit_${index}/`));
    const witnesses = own.filter(({ code }) => code === "input-refused").map(({ witness }) => witness);
    const [old, now] = [before, after].map(({ inputSchema }) => judgeOf(closed(inputSchema)));
    const shown = new Set();
    for (const witness of witnesses) {
      expect([old(witness), now(witness)], `${id}: ${JSON.stringify(witness)}`).toEqual([true, false]);
      for (const field of faultsOf(now)) shown.add(field);
    }

    const random = generator(index);
    const valid = Array.from({ length: SAMPLES }, () => draw(before.inputSchema, random)).filter((value) =>
      old(value),
    );
    expect(valid.length, id).toBeGreaterThan(SAMPLES / 20);
    const broken = new Set(valid.flatMap((value) => (now(value) ? [] : faultsOf(now))));
    expect(
      [...broken].filter((field) => !shown.has(field)),
      id,
    ).toEqual([]);

    tally.sampled += Number(broken.size > 0);
    tally.reported += Number(witnesses.length > 0);
    tally.witnesses += witnesses.length;
    tally.undecided += Number(own.some(({ code }) => code === "comparison-undecided"));
  }
  expect(tally).toEqual({ sampled: 29, reported: 31, witnesses: 52, undecided: 0 });
});
