import { expect, test } from "vitest";
import { Redactor } from "../../runtime/core/redactor.js";
import { detailOf } from "../../runtime/http/detail.js";

test("a refusal whose JSON nests very deeply is quoted as text", () => {
  const body = Buffer.from(`{"error":${"[".repeat(100_000)}${"]".repeat(100_000)}}`);
  const answer = { status: 400, headers: { "content-type": "application/json" }, body };
  expect(detailOf(answer, new Redactor())).toMatch(/^HTTP 400: \{"error":\[\[/);
});
