import { lint } from "toolc";
import { expect, test } from "vitest";
import "../support/command.js";
import { contract, tempProject } from "../support/project.js";

async function findingsFor(keywords) {
  const text = { type: "string", ...keywords };
  const properties = {
    project: { ...text, description: "The project, one of: alpha, beta, gamma." },
    date: { ...text, description: "The date." },
    notes: { type: "array", maxItems: 3, items: text, description: "The notes to add." },
  };
  const fields = { idempotency: "non_idempotent_write", input: { type: "object", properties } };
  const { diagnostics } = await lint({
    root: tempProject({ "contracts/a.yaml": contract("add_note", fields) }),
    preset: "strict",
  });
  return diagnostics.map(({ code }) => code);
}

test("a field with x-choices is an enum, so it needs no length, format or list of values", async () => {
  const forFreeText = ["enum-in-prose", "missing-date-format", "unbounded-string"];
  expect(await findingsFor({})).toEqual(expect.arrayContaining(forFreeText));
  expect((await findingsFor({ "x-choices": true })).filter((code) => forFreeText.includes(code))).toEqual([]);
});
