import { expect, test } from "vitest";
import { error, placeIn, warning } from "../../generator/diagnostics/finding.js";
import { toDiagnostics } from "../../generator/diagnostics/locate.js";
import { formatJson, formatText } from "../../generator/diagnostics/print.js";
import { Sources } from "../../generator/load/sources.js";

const locate = (text, findings) => toDiagnostics(findings, new Sources(".", new Map([["a.yaml", text]])));
const wrong = (...place) => error("wrong", placeIn("a.yaml", ...place), "Wrong.", "Mend it.");

test("diagnostics are sorted, shown once, and counted", () => {
  const odd = warning("odd", placeIn("a.yaml", "a"), "Odd.", "Look.");
  expect(formatText(locate("a: 1\nb: { 名前: x }\n", [wrong("b", "名前"), odd, wrong("b", "名前")]))).toBe(
    `a.yaml:1:4: warning [odd] Odd.
  1 | a: 1
    |    ^
  Look.

a.yaml:2:10: error [wrong] Wrong.
  2 | b: { 名前: x }
    |            ^
  Mend it.

1 error, 1 warning
`,
  );
  expect(formatText([])).toBe("");
});

test("a long line is cut around the caret", () => {
  const text = JSON.stringify({ a: "x".repeat(5000), b: 7, c: "y".repeat(5000) });
  const [, shown, caret] = formatText(locate(text, [wrong("b")])).split("\n");
  expect(shown.length).toBeLessThan(140);
  expect(shown[caret.indexOf("^")]).toBe("7");
});

test("control codes in a user's text do not reach the terminal", () => {
  const diagnostics = locate("a: 1", [{ ...wrong("a"), message: "\u001b[2J" }]);
  expect(formatText(diagnostics)).not.toContain("\u001b");
  expect(formatText(diagnostics, { color: true })).toContain("\u001b[31merror");
});

test("JSON has exactly the documented keys", () => {
  const row = {
    code: "wrong",
    severity: "error",
    file: "a.yaml",
    line: 1,
    column: 4,
    message: "Wrong. Mend it.",
  };
  expect(
    JSON.parse(formatJson(locate("a: 1\nb: 2", [wrong("a"), { ...wrong("b"), witness: null }]))),
  ).toStrictEqual([row, { ...row, line: 2, witness: null }]);
});
