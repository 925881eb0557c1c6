import { expect, test } from "vitest";
import { wordsOf } from "../../generator/words/words.js";

test("a plural gives the noun that it was made from", () => {
  expect(wordsOf("movies cookies cities caches batches statuses aliases series").join(" ")).toBe(
    "movie cookie city cache batch status alias series",
  );
});
