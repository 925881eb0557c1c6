import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { scenario } from "toolc/testing";
import { beforeAll, describe, expect, it } from "vitest";
import { replay } from "../../runtime/gateway/observe/replay/replay.js";
import { slotsOf, validInputs } from "../../runtime/testing/suite/slots.js";
import { loadSubject } from "../../runtime/testing/suite/subject.js";
import { seededRandom } from "../../runtime/values/random.js";
import { connect, serveGateway } from "../adapters/mcp-support.js";
import { toolc } from "../support/command.js";
import { compileTools, send, testGateway } from "../support/gateway.js";
import { contract, readFiles, repository, tempDirectory, writeFiles } from "../support/project.js";
import { invalidCases } from "./conformance/invalid-cases.js";
import { ODD_CONTRACTS } from "./odd-contracts.js";
import { contractFiles, generatedProject, vitest } from "./vitest.js";

const SECRETS = {
  card: "4929173650418827",
  password: "Tr0ub4dor&3{[horse]}",
  pin: 739154,
  key: "sk_9hGtR2mPLw",
  thrown: "ECONNRESET at db7",
};
const { card, password, pin, key, thrown } = SECRETS;
const charge = (maximum = 100) =>
  contract("charge", {
    idempotency: "non_idempotent_write",
    input: {
      type: "object",
      required: ["card", "cents"],
      properties: {
        card: { type: "string", pattern: "^\\d{16}$", "x-sensitive": true },
        password: { type: "string", maxLength: 30, "x-sensitive": true },
        pin: { type: "integer", minimum: 100000, "x-sensitive": true },
        headers: { type: "object", additionalProperties: { type: "string" }, "x-sensitive": true },
        cents: { type: "integer", maximum },
        speed: { type: "string", enum: ["slow", "fast"] },
      },
    },
    errors: { DECLINED: { kind: "CONFLICT", message: "Declined.", repair: "Use another card." } },
  });
const input = { card, password, pin, headers: { [key]: password }, cents: 5, speed: "slow" };
const call = { tool: "charge", input };
const text = JSON.stringify({ card, password, pin, cents: 5 });
const throws = () => {
  throw new Error(`${thrown} ${password}`);
};

/** The class and code, the executor, and what the model does. */
const INCIDENTS = [
  ["selection", "UNKNOWN_TOOL", {}, (task) => task.call({ name: `charge_${key}`, arguments: input })],
  ["selection", "REQUIRED_TOOL_MISSING", {}, (task) => task.send([])],
  [
    "syntax",
    "INVALID_JSON",
    {},
    (task) => task.call({ name: "charge", arguments: text.replace("horse", 'ho"rse') }),
  ],
  ["syntax", "ARGUMENTS_CUT_OFF", {}, (task) => task.call({ name: "charge", arguments: text.slice(0, 50) })],
  [
    "syntax",
    "ARGUMENTS_TOO_LARGE",
    {},
    (task) => task.call({ tool: "charge", input: { ...input, password: password.repeat(60_000) } }),
  ],
  [
    "schema",
    "INVALID_ARGUMENTS",
    {},
    (task) =>
      task.call({ tool: "charge", input: { ...input, cents: 250, card: `${card}0`, [key]: password } }),
  ],
  [
    "semantic",
    "DECLINED",
    { check: (_input, ctx) => ctx.fail("DECLINED", { reason: thrown }) },
    (task) => task.call(call),
  ],
  ["correlation", "MALFORMED_CALL", {}, (task) => task.call({ name: "", arguments: input })],
  ["execution", "OUTCOME_UNKNOWN", { run: throws }, (task) => task.call(call)],
  ["orchestration", "TOO_MANY_CALLS", {}, (task) => task.send([call, call])],
];

function expectNoFragment(saved, secrets = Object.values(SECRETS)) {
  // Hashes and the time can have any digits.
  const searched = saved.replace(/"(turnId|principal|time)": ?"[^"]*"/g, "");
  for (const secret of secrets.map(String))
    for (let at = 0; at + 4 <= secret.length; at++) expect(searched).not.toContain(secret.slice(at, at + 4));
}

let [tools, root] = [{}, ""];
beforeAll(async () => {
  ({ root } = generatedProject(contractFiles([charge()])));
  ({ tools } = await import(join(root, "generated/index.ts")));
  writeFiles(root, { "executors/index.ts": 'throw new Error("An executor was loaded.");' });
  for (const [, code, executor, act] of INCIDENTS) {
    const options = {
      tools,
      executors: { charge: executor },
      replays: join(root, "replays", code),
      limits: { callsPerTurn: 1 },
    };
    const trace = { id: "trace-1", promptVersion: "p7" };
    await scenario(options, async (stage) =>
      act(await stage.task({ provider: "openai", policy: { require: ["charge"] }, trace })),
    );
  }
});

async function bundleOf(given, planned, options = {}) {
  const bundles = [];
  await scenario({ tools: given, replays: (bundle) => bundles.push(bundle) }, async (stage) =>
    (await stage.task(options)).call(planned),
  );
  return bundles[0];
}

describe("a saved turn", () => {
  let replayed = [];
  beforeAll(() => {
    replayed = JSON.parse(toolc(root, ["replay", "--format", "json"]).stdout);
  });

  it.each(INCIDENTS)("of %s replays to %s, and holds no fragment of a secret", (layer, code) => {
    const [saved, ...others] = Object.values(readFiles(join(root, "replays", code)));
    expect(others).toEqual([]);
    expectNoFragment(saved);
    const { recorded, today } = replayed.find(({ file }) => file.includes(code));
    expect(recorded).toMatchObject({
      format: 1,
      provider: "openai",
      model: "scripted",
      promptVersion: "p7",
      failure: { class: layer, code },
    });
    expect(recorded.calls.filter(({ approximate }) => approximate)).toEqual([]);
    expect(today).toMatchObject({ changed: false, failure: { error: { class: layer, code } } });
    if (layer === "syntax" || layer === "schema") expect(today.failure.asRecorded).toBeUndefined();
  });

  it("is shown with its earliest broken invariant", () => {
    const { status, stdout } = toolc(root, ["replay", "replays/INVALID_ARGUMENTS"]);
    expect(status).toBe(0);
    expect(stdout).toContain("Earliest broken invariant: schema. The arguments fit the contract.");
    expect(stdout).toMatch(/Today: INVALID_ARGUMENTS \(schema\): .*card pattern; cents maximum/);
  });

  it("joins the generated suite, which fails once the contracts treat it otherwise", () => {
    cpSync(join(repository, "test/suites/bundle-format-1.json"), join(root, "replays/kept.json"));
    const incidents = () => vitest(root, ["-t", "the incident"]);
    expect(incidents().passed).toHaveLength(INCIDENTS.length + 1);
    writeFiles(root, contractFiles([charge(1000)]));
    expect(toolc(root, ["replay", "replays/kept.json"]).stdout).toContain(
      "Today: passes the checks of its contract",
    );
    toolc(root, ["generate"]);
    expect(incidents().failed).toMatchObject([
      {
        name: "the incident kept.json ends as it did",
        message: expect.stringContaining("INVALID_ARGUMENTS (schema) then, no error today"),
      },
    ]);
  });

  it.each([
    ['{"format": 2}', "has format 2, and this toolc reads formats up to 1"],
    ['{"format": 1, "time": "now"}', "`toolChoice` is missing or wrong"],
    ['{"format": 1, "time": "now", "model": {}}', "`model` is missing or wrong"],
    ["[]", "`format` is missing or wrong"],
    ["{", "it is not JSON"],
  ])("is refused clearly as %s", (content, message) => {
    writeFiles(root, { "bad.json": content });
    expect(toolc(root, ["replay", "bad.json"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(message),
    });
  });

  it("is read with a byte-order mark and CRLF", () => {
    const saved = readFileSync(join(repository, "test/suites/bundle-format-1.json"), "utf8");
    writeFiles(root, { "edited.json": `\ufeff${saved.replaceAll("\n", "\r\n")}` });
    expect(toolc(root, ["replay", "edited.json"]).status).toBe(0);
  });
});

it("saves nothing for a turn that succeeds, and a folder that cannot be written changes no answer", async () => {
  const folder = join(tempDirectory(), "replays");
  const { open, errors } = testGateway(tools, {}, { replays: folder });
  await send(await open(), "charge", input);
  expect(existsSync(folder)).toBe(false);
  await send(await open("t2"), "charge", {});
  expect(Object.keys(readFiles(folder))).toEqual([expect.stringMatching(/-INVALID_ARGUMENTS-.*\.json$/)]);
  rmSync(folder, { recursive: true });
  writeFiles(join(folder, ".."), { replays: "in the way" });
  expect((await send(await open("t3"), "charge", {})).error.code).toBe("INVALID_ARGUMENTS");
  expect(errors).toMatchObject([{ stage: "replays" }]);
});

it("keeps the failure and hides the secrets wherever the text is broken", async () => {
  const whole = JSON.stringify({ ...input, [key]: [password, pin] });
  const damage = fc.tuple(
    fc.nat(whole.length),
    fc.nat(3),
    fc.constantFrom("", '"', "\\", "\n", "}", ",", ":", '","', "9".repeat(20)),
    fc.boolean(),
  );
  const property = fc.asyncProperty(damage, async ([at, removed, added, cut]) => {
    const broken = whole.slice(0, at) + added + (cut ? "" : whole.slice(at + removed));
    const bundle = await bundleOf(tools, { name: "charge", arguments: broken });
    if (!bundle) return;
    expectNoFragment(JSON.stringify(bundle));
    expect(await replay(bundle, tools)).toMatchObject({
      changed: false,
      failure: { error: { code: bundle.failure.code } },
    });
    expect(bundle.calls[0].arguments).toBeDefined();
  });
  await fc.assert(property, { seed: 7, numRuns: 400 });
});

it("keeps the failure of each kind of mistake, in any schema and provider", async () => {
  const odd = await compileTools(ODD_CONTRACTS);
  const random = seededRandom(3);
  const calls = [];
  for (const entry of Object.values(odd)) {
    const { name, newest, providers } = await loadSubject(entry);
    for (const wrong of invalidCases(
      newest.input,
      slotsOf(newest.input, validInputs(newest, random)),
      random,
    )) {
      const bundle = await bundleOf(
        odd,
        { tool: name, input: wrong.input },
        { provider: random.pick(providers) },
      );
      // Where null stands for a field that is left out, it is no mistake.
      if (bundle?.calls[0].decidedBy !== "arguments") continue;
      const { changed, failure } = await replay(bundle, odd);
      expect([changed, failure.asRecorded], `${name}: ${wrong.what}`).toEqual([false, undefined]);
      calls.push(bundle.calls[0]);
    }
  }
  expect(calls.length).toBeGreaterThan(80);
  expect(calls.filter(({ approximate }) => approximate).length).toBeLessThan(calls.length / 10);
});

it("saves a call that came through MCP", async () => {
  const bundles = [];
  const { gateway } = testGateway(tools, {}, { replays: (bundle) => bundles.push(bundle) });
  const { client } = await connect("v1", await serveGateway(gateway));
  await client.callTool({ name: "charge", arguments: { ...input, cents: 250 } });
  expect(bundles).toMatchObject([
    { provider: "mcp", calls: [{ tool: "charge", faults: ["cents maximum"] }] },
  ]);
  expectNoFragment(JSON.stringify(bundles));
  expect((await replay(bundles[0], tools)).failure.faults).toEqual(["cents maximum"]);
});

it("leaves out arguments that would take too long to mask", async () => {
  const slow = await compileTools([
    contract("match", {
      input: { type: "object", properties: { text: { type: "string", pattern: "^(a+)+$" } } },
    }),
  ]);
  const stalling = await bundleOf(slow, { name: "match", arguments: { text: `${"a".repeat(60)}!` } });
  expect(stalling.calls).toMatchObject([{ decidedBy: "arguments", faults: ["too-slow"] }]);
  expect(stalling.calls[0].arguments).toBeUndefined();
  expect((await replay(stalling, slow)).changed).toBe(false);

  // Small in memory, and endless as text.
  let shared = [];
  for (let level = 0; level < 50; level++) shared = [shared, shared];
  expect((await bundleOf(slow, { name: "match", arguments: { shared } })).calls[0].tooLarge).toBe(true);
});
