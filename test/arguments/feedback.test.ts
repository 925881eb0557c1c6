import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { feedbackText } from "../../runtime/arguments/feedback.js";

const told = (feedback) => JSON.parse(feedbackText({ code: "E", retryable: true, ...feedback })).error;
const pathsOf = (error) => (error.issues ?? []).flatMap((issue) => issue.paths ?? [issue.path]);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("feedback in 1 KB", () => {
  it("says no more than it is given", () => {
    expect(feedbackText({ code: "NOT_AUTHORIZED", retryable: false })).toBe(
      '{"error":{"code":"NOT_AUTHORIZED","retryable":false}}',
    );
  });

  it("keeps every word that fits", () => {
    const issues = [{ path: "a", problem: "wrong type", expected: "an integer", received: null }];
    const feedback = { message: "m", repair: "r", details: { left: 5 }, statusTool: "s", issues };
    expect(told(feedback)).toEqual({ code: "E", retryable: true, ...feedback });
  });

  it("shortens the wording before it leaves out a field", () => {
    const issues = times(9, (n) => ({
      path: `f${n}`,
      problem: "missing",
      expected: `${n} ${"x".repeat(500)}`,
    }));
    const error = told({ issues });
    expect(error.issues.map((issue) => issue.expected[0]).join("")).toBe("012345678");
    expect(error.moreIssues).toBeUndefined();
  });

  it("names sixty different fields", () => {
    const issues = times(60, (n) => ({ path: `field_${n}`, problem: "missing", expected: `at least ${n}` }));
    expect(pathsOf(told({ issues }))).toHaveLength(60);
  });

  it("does not let one mistake in many items crowd out another, or what is acceptable", () => {
    const issues = times(500, (n) => ({
      path: `items[${n}].qty`,
      problem: "too small",
      expected: "at least 1",
    }));
    const error = told({ issues: [...issues, { path: "depot", problem: "missing", expected: "a string" }] });
    expect(error.issues.map((issue) => issue.expected)).toEqual(["at least 1", "a string"]);
    expect(pathsOf(error).length + error.moreIssues).toBe(501);
  });

  it("drops large details before the repair, and counts the choices left out", () => {
    expect(told({ repair: "Ask.", details: times(900, String) })).toEqual({
      code: "E",
      retryable: true,
      repair: "Ask.",
    });
    const error = told({ choices: times(1000, (n) => `tool_${n}`), suggestion: "tool_999" });
    expect(error.choices.length).toBeGreaterThan(50);
    expect(error.choices.length + error.moreChoices).toBe(1000);
    expect(error.suggestion).toBe("tool_999");
  });

  it("is valid JSON within the limit for any text, and accounts for every issue", () => {
    const text = fc
      .tuple(fc.constantFrom("a", "語", "😀", '"', "\u0000", "\\"), fc.oneof(fc.nat(12), fc.nat(1500)))
      .map(([character, count]) => character.repeat(count));
    const issue = fc.record({ path: text, problem: text, expected: text, received: text, suggestion: text });
    const feedback = fc.record({
      code: text,
      retryable: fc.boolean(),
      message: text,
      repair: text,
      details: text,
      suggestion: text,
      statusTool: text,
      omitted: fc.nat(),
      issues: fc.array(issue),
      choices: fc.array(text),
    });
    fc.assert(
      fc.property(feedback, (given) => {
        const result = feedbackText(given);
        expect(Buffer.byteLength(result)).toBeLessThanOrEqual(1024);
        expect(result).not.toMatch(/\\ud[89a-f]/);
        const { error } = JSON.parse(result);
        expect(pathsOf(error).length + (error.moreIssues ?? 0)).toBe(given.issues.length + given.omitted);
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});
