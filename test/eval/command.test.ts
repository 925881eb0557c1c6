import { describe, expect, test } from "vitest";
import { run } from "../support/command.js";
import { contract, writeFiles } from "../support/project.js";
import { call, projectWith, provide, READ, SHOP, WORDS } from "./support.js";

const [ORDER, CANCEL] = ["contracts/get_order.yaml", "contracts/cancel.yaml"];
const reads = (count) =>
  Array.from({ length: count }, (_, index) => ({ ask: `Read ${index}`, expect: "get_order" }));

/** Calls the tool whose description starts as the user's words do. */
function byDescription({ messages, tools }) {
  const [verb] = messages.at(-1).content.split(" ");
  const tool = tools.find(({ function: { description } }) => description.startsWith(verb));
  return tool ? call(tool.function.name, { order_id: "ord_1" }) : WORDS;
}

function committed(cases, files) {
  const root = projectWith(cases, files);
  const git = (...args) => run(root, "git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args]);
  git("init", "-b", "main");
  git("add", ".");
  git("commit", "-m", "Start");
  return root;
}

const SWAPPED = {
  [ORDER]: { ...SHOP[ORDER], purpose: SHOP[CANCEL].purpose },
  [CANCEL]: { ...SHOP[CANCEL], purpose: SHOP[ORDER].purpose },
};
const env = { PATH: process.env.PATH };

test("the report names each failure and confusion, and `--min` decides the exit code", async () => {
  const cases = '- ask: Read it\n  expect: get_order\n- ask: "Call \\e[2J"\n  expect: [refund, none]\n';
  const root = projectWith(cases);
  const { command } = await provide(byDescription);
  expect(await command(root, ["--min", "0.5"])).toMatchObject({ status: 0, stderr: "" });
  const { status, stdout } = await command(root, ["--min", "0.9"]);
  expect(status).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "contracts/cancel.yaml:4:14: warning [confused-tools] The model chose cancel where refund was expected, in 1 run.
      4 |   "purpose": "Call an order off.",
        |              ^
      For example: "Call \\u001b[2J"
      Add to \`notFor\`: { case: <such requests>, use: refund }.

    1 warning

    evals/cases.yaml:3: Call \\u001b[2J
      expected refund or no call
      got      cancel {"order_id":"ord_1"}

    m on openai-chat: 2 cases
      Passed                  1 of 2  50.0%   (9.5% to 90.5%)
      Right tool              1 of 2  50.0%   (9.5% to 90.5%)
      Right arguments         1 of 1  100.0%  (20.7% to 100.0%)
      Valid at the first try  2 of 2  100.0%  (34.2% to 100.0%)
      Repaired                0 of 0
    Tokens for each run: 0 in, 0 out. Answers: 0 new, 2 from the cache.

    50.0% passed, which is below --min 0.9.
    "
  `);
});

test("JSON is one object, and mistakes are the usual list", async () => {
  const { command } = await provide(byDescription);
  const { stdout } = await command(projectWith([...reads(1), { ask: "Hello", expect: "cancel" }]), [
    "--format",
    "json",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: true,
    cases: 2,
    passed: 1,
    confusions: [{ expected: "cancel", got: "none", count: 1 }],
    diagnostics: [{ code: "confused-tools", file: CANCEL }],
  });
  const wrong = await command(projectWith([{ ask: "a" }]), ["--format", "json"]);
  expect([wrong.status, JSON.parse(wrong.stdout)]).toMatchObject([1, [{ code: "missing-key" }]]);
});

test("JUnit tells a failure from an outage, and users' text stays text", async () => {
  const cases = [
    ...reads(1),
    { ask: '<a href="x">&\u0001', expect: "cancel" },
    { ask: "Down", expect: "none" },
  ];
  const { command } = await provide((body) =>
    body.messages[0].content === "Down" ? { status: 400, text: "No" } : byDescription(body),
  );
  const { status, stdout, stderr } = await command(projectWith(cases), ["--format", "junit", "--min", "1"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("1 run unanswered")]);
  expect(stdout.replace(/:\d{4,5}/, "")).toMatchInlineSnapshot(`
    "<?xml version="1.0" encoding="UTF-8"?>
    <testsuites>
      <testsuite name="m on openai-chat" tests="4" failures="2" errors="1">
        <testcase classname="evals/cases.yaml" name="Read 0" file="evals/cases.yaml" line="2"></testcase>
        <testcase classname="evals/cases.yaml" name="&#60;a href=&#34;x&#34;&#62;&#38;\\u0001" file="evals/cases.yaml" line="6"><failure message="expected cancel, got no call"/></testcase>
        <testcase classname="evals/cases.yaml" name="Down" file="evals/cases.yaml" line="10"><error message="127.0.0.1/chat/completions answered 400: No"/></testcase>
        <testcase classname="toolc eval" name="--min"><failure message="50.0% passed, which is below --min 1."/></testcase>
      </testsuite>
    </testsuites>
    "
  `);
});

test.each([
  [["--min", "90"], "from 0 to 1"],
  [["--min", " "], "from 0 to 1"],
  [["--system", "contracts"], "there is no file contracts"],
  [["--cache", "evals/cases.yaml"], "--cache must name a folder"],
  [["--repeat", "0"], "--repeat must be a whole number"],
  [["--concurrency", "many"], "--concurrency must be a whole number"],
  [["--params", "{a}"], "--params must be JSON"],
  [["--params", "[]"], "a JSON object"],
  [["--system", "missing.md"], "missing.md"],
  [["--against", "nowhere"], "neither a folder nor a git revision"],
])("%j is wrong usage", async (args, words) => {
  const { command, requests } = await provide([READ]);
  const { status, stderr } = await command(projectWith(reads(1)), args, env);
  expect([status, stderr, requests]).toEqual([2, expect.stringContaining(words), []]);
});

describe("--against", () => {
  test("passes no change, even from a model that answers at random, and fails swapped purposes", async () => {
    const root = committed(reads(6));
    const erratic = await provide((_, index) => (index < 6 ? WORDS : READ));
    const same = await erratic.command(root, ["--against", "main", "--no-cache"], env);
    expect([same.status, erratic.requests.length]).toEqual([0, 6]);

    writeFiles(root, SWAPPED);
    const { status, stdout } = await (await provide(byDescription)).command(root, ["--against", "main"], env);
    expect(status).toBe(1);
    expect(stdout).toContain(
      "6 of 6 runs passed there and 0 here, with 0 cases won and 6 lost. That is worse beyond chance (p = 0.016).",
    );
  });

  test("passes a loss that may be chance, however often it is repeated", async () => {
    const root = committed(reads(2));
    writeFiles(root, SWAPPED);
    const { ok, report } = await (await provide(byDescription)).run(root, { against: "main", repeat: 5 });
    expect([ok, report.comparison]).toMatchObject([true, { lost: 2, p: 0.25, worse: false }]);
  });

  test("follows a rename, and leaves out the cases of a new tool", async () => {
    const root = committed([
      { ask: "Call it off", expect: "stop_order" },
      { ask: "Do it", expect: "fresh" },
    ]);
    const input = SHOP[CANCEL].input;
    writeFiles(root, {
      [CANCEL]: { ...SHOP[CANCEL], name: "stop_order", formerly: ["cancel"] },
      "contracts/fresh.yaml": contract("fresh", { input }),
    });
    const { report } = await (await provide(byDescription)).run(root, { against: "main" });
    expect(report).toMatchObject({ passed: 2, comparison: { pairs: 1, before: 1, now: 1, skipped: 1 } });
  });

  test("does not show the other side an example that has become a case", async () => {
    const root = committed([]);
    writeFiles(root, {
      [ORDER]: { ...SHOP[ORDER], examples: [{ ask: "Read it", input: { order_id: "ord_1" } }] },
    });
    const { run, requests } = await provide([READ], "anthropic");
    expect((await run(root, { against: "main" })).report.comparison.pairs).toBe(1);
    expect(JSON.stringify(requests)).not.toContain("ord_1");
  });
});
