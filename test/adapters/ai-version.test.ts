import { aiTools } from "toolc/ai";
import { expect, test, vi } from "vitest";

// What version 6 of the SDK makes of a model.
vi.mock("ai", async (original) => ({
  ...(await original()),
  wrapLanguageModel: () => ({ specificationVersion: "v3" }),
}));

test("an earlier AI SDK is refused at once, with the remedy", () => {
  expect(() => aiTools({})).toThrow("npm install ai@7");
});
