import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { findProblems } from "../../runtime/values/problems.js";
import { corpus, corpusPath, readCorpusJson } from "../support/corpus.js";
import { readSchema } from "../support/schemas.js";
import { DIFFERENT, REFUSED } from "./suite-exceptions.js";

function cases(role) {
  const files = readdirSync(corpusPath("json-schema-suite"), { recursive: true }).filter((file) =>
    file.endsWith(".json"),
  );
  return files.flatMap((file) =>
    readCorpusJson("json-schema-suite", file).flatMap((group) => {
      const { document, findings } = readSchema(group.schema, role);
      return group.tests.map(({ description, data, valid }) => ({
        id: `${file}: ${group.description}: ${description}`,
        codes: findings.filter(({ severity }) => severity === "error").map(({ code }) => code),
        accepted: validatorFor(document).accepts(data),
        problems: findProblems(validatorFor(document), data),
        valid,
      }));
    }),
  );
}

describe.runIf(corpus)("the JSON Schema test suite", () => {
  test("agrees with the validators, but for the listed exceptions, each of which is needed", () => {
    const used = new Set();
    const unexplained = cases("standard").filter(({ id, codes, accepted, valid }) => {
      if (codes.length === 0 && accepted === valid) return false;
      const listed = codes.length > 0 ? REFUSED.filter(({ code }) => codes.includes(code)) : DIFFERENT;
      const exception = listed.find(({ where }) => where.test(id));
      used.add(exception);
      return !exception;
    });
    expect(unexplained.map(({ id }) => id)).toEqual([]);
    expect([...REFUSED, ...DIFFERENT].filter((exception) => !used.has(exception))).toEqual([]);
  });

  test("closing objects refuses nothing but undeclared keys, and every refusal has a problem", () => {
    const open = cases("standard");
    const changed = cases("output").filter(({ codes, accepted, problems }, index) => {
      expect(problems.length === 0).toBe(accepted);
      return codes.length === 0 && open[index].accepted && !accepted;
    });
    expect(changed.length).toBeGreaterThan(0);
    const other = changed.filter(({ problems }) =>
      problems.some(({ keyword }) => keyword !== "additionalProperties"),
    );
    expect(other.map(({ id }) => id)).toEqual([]);
  });
});
