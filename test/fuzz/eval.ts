import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEvaluation } from "../../generator/catalogue/evaluation.js";
import { hasErrors } from "../../generator/diagnostics/finding.js";
import { checkCase } from "../../generator/eval/check-case.js";
import { Connection } from "../../generator/eval/connection.js";
import { Conversation, UnfitCase } from "../../generator/eval/conversation.js";
import { readCases } from "../../generator/eval/read-cases.js";
import { summarise } from "../../generator/eval/report.js";
import { runCase } from "../../generator/eval/run-case.js";
import { compileSubject } from "../../generator/eval/subject.js";
import { Sources } from "../../generator/load/sources.js";
import { scriptedResponse } from "../../runtime/testing/scripted.js";
import { MODEL_PROVIDERS } from "../arguments/forms.js";
import { loadFiles } from "../support/contracts.js";
import { inMemory, jsonLike, orUsageError, outcomeOf, scratch, yamlLike } from "./files.js";

const ORDER = { type: "object", properties: { id: { type: "string" }, lines: { type: "array" } } };
const CONTRACT = { name: "read", version: 1, purpose: "Read.", idempotency: "read_only" };
const project = () => loadFiles({ "contracts/read.yaml": { ...CONTRACT, input: ORDER, output: ORDER } });

const CALL = { tool: "read", input: { id: "a", lines: [1] } };
const CASES = [
  { ask: "Read it.", expect: [CALL, "none"], system: "Be brief.", tools: ["read"], choices: {} },
  {
    ask: "Again.",
    expect: "read",
    earlier: [{ ask: "Read.", calls: [{ ...CALL, output: { id: "a" } }], answer: "Done." }],
    results: { read: { id: "b" } },
  },
];

export async function casesTarget() {
  const loaded = await project();
  const subject = compileSubject(loaded, "anthropic");
  const { root, close } = scratch();
  return {
    make: (random) => yamlLike(random, CASES),
    async check(text) {
      writeFileSync(join(root, "cases.yaml"), text);
      const sources = new Sources(root);
      const { cases, findings } = readCases({ ...loaded, sources }, ["cases.yaml"]);
      findings.push(...cases.flatMap((one) => checkCase(one, subject.contracts)));
      try {
        if (!hasErrors(findings)) for (const one of cases) await Conversation.open(subject, one);
      } catch (error) {
        if (!(error instanceof UnfitCase)) throw error;
        findings.push(error.finding);
      }
      return outcomeOf(findings, sources);
    },
    close,
  };
}

/** A provider's answer and a recorded one are read alike. Nothing is sent. */
export async function answerTarget() {
  const loaded = await project();
  const subjects = new Map(MODEL_PROVIDERS.map((provider) => [provider, compileSubject(loaded, provider)]));
  const one = { ask: "Read it.", expect: [CALL], earlier: [], results: {} };
  const script = { id: "r", text: "Now.", calls: [{ id: "c", name: "read", arguments: CALL.input }] };
  return {
    make(random) {
      const provider = random.pick(MODEL_PROVIDERS);
      return { provider, text: jsonLike(random, scriptedResponse(provider, script)) };
    },
    async check({ provider, text }) {
      const response = new Connection(provider, "m", "http://127.0.0.1", {}).responseIn(text);
      if (!response) return "refused";
      await runCase(subjects.get(provider), one, async () => response);
      return "accepted";
    },
  };
}

const RUN = {
  got: "read",
  rightTool: true,
  passed: true,
  called: true,
  refusals: [],
  tokens: { input: 1, output: 1 },
};
const REPORT = {
  provider: "openai",
  model: "m",
  repeat: 2,
  ...summarise([{ expect: [CALL], runs: [RUN, RUN] }]),
};

export const reportTarget = () => ({
  make: (random) => jsonLike(random, REPORT),
  check: orUsageError(
    (text) => readEvaluation(inMemory({ "report.json": text }), "report.json") && "accepted",
  ),
});
