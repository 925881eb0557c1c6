import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bm25 } from "../../bench/support/bm25.js";
import { readQuestions } from "../../bench/support/questions.js";
import { coverageOf } from "../../runtime/mcp/search/coverage.js";
import { documentOf } from "../../runtime/mcp/search/documents.js";
import { createRanker } from "../../runtime/mcp/search/ranking.js";
import { corpus } from "../support/corpus.js";

const described = (tool, description, schema) => documentOf({ tool, description, schema });
const documents = [
  described("listHTTPProxies", "Gives them all."),
  described("billing.invoice.void", "It is the one for you."),
  described("cancel_subscription", "Ends it."),
  described("putS3Object", "Stores it."),
  described("putGcsObject", "Stores it."),
  described("search", "Looks through the wiki."),
  described("who", "The caller."),
  described("getUser", "One."),
  described("get_user", "Another."),
  described("zh", "查询城市的天气预报"),
  described("ja", "カレンダーに予定を追加します"),
  described("ko", "주문을 취소합니다"),
  described("th", "ค้นหาร้านอาหาร"),
  described("ru", "Возвращает список заказов"),
  described("fr", "Crée une réservation"),
  described("hi", "मौसम की जानकारी"),
  described("deep", "Does it.", {
    properties: { a: { anyOf: [{ items: { $ref: "#/$defs/b" } }] } },
    $defs: { b: { properties: { shoeSize: { enum: ["narrow", 1, null], description: "For sandals." } } } },
  }),
];
const rank = await createRanker(documents);

test.each(
  [
    ["http proxy", "listHTTPProxies"],
    ["voiding invoices", "billing.invoice.void"],
    ["is it the one for you, that cancelled my subscriptions?", "cancel_subscription"],
    ["subscirption", "cancel_subscription"],
    ["subscr", "cancel_subscription"],
    ["put an object in s3", "putS3Object"],
    ["ＩＮＶＯＩＣＥ", "billing.invoice.void"],
    ["明天北京天气怎么样", "zh"],
    ["予定の追加", "ja"],
    ["주문 취소", "ko"],
    ["ร้านอาหารใกล้ฉัน", "th"],
    ["мои заказы", "ru"],
    ["reservations", "fr"],
    ["आज का मौसम", "hi"],
    ["shoe", "deep"],
    ["narrow", "deep"],
    ["sandal", "deep"],
    ["search for an invoice to void", "billing.invoice.void"],
    ["use cancel_subscription, not list http proxies", "cancel_subscription"],
    [`void an invoice ${"x1 ".repeat(500_000)}`, "billing.invoice.void"],
  ].map(([query, name]) => [query.slice(0, 60), name, query]),
)("%s finds %s first", (_, name, query) => {
  expect(rank(query).names[0]).toBe(name);
});

test("each exact name finds its tool, and several can be asked for at once", () => {
  for (const { name } of documents) {
    const { names, isLookup } = rank(name);
    expect([names[0], isLookup]).toEqual([name, true]);
  }
  expect(rank("get_user, putS3Object")).toMatchObject({ named: 2, isLookup: true });
});

test("stop words alone find nothing", () => {
  expect(rank("is it for you").names).toEqual([]);
});

test("any text gets distinct names of the set", () => {
  const known = documents.map(({ name }) => name);
  const parts = fc.array(
    fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("constructor", "\ud83d", ...known)),
  );
  const property = fc.property(parts, (words) => {
    const { names } = rank(words.join(" "));
    expect(known.filter((name) => names.includes(name))).toHaveLength(names.length);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("what a set covers is said briefly, without the verbs that every set has", () => {
  const many = Array.from({ length: 2000 }, (_, index) => described(`get_subject${index >> 1}_list`, ""));
  expect(coverageOf(many)).toMatch(/^There are 2000 tools, for: subject0, subject1, .{300,400}, and more\.$/);
});

test("a prefix that all names share does not hide their subjects, and each is said once", () => {
  const names = ["desk_get_issue", "desk_list_issues", "desk_sprints"];
  expect(coverageOf(names.map((name) => described(name)))).toBe(
    "There are 3 tools, for: desk, issue, sprints.",
  );
});

describe.runIf(corpus)("on the corpus's questions", () => {
  test("top-5 recall is above plain BM25's in each half", async () => {
    const { questions, tools } = readQuestions();
    const ours = await createRanker(
      tools.map((tool) => described(tool.name, tool.description, tool.inputSchema)),
    );
    for (const half of ["tuning", "held-out"]) {
      const asked = questions.filter((question) => question.half === half);
      const hits = (find) =>
        asked.filter(({ ask, expected }) => find(ask).slice(0, 5).includes(expected)).length;
      expect(hits((ask) => ours(ask).names)).toBeGreaterThan(hits(bm25(tools)));
    }
  });
});
