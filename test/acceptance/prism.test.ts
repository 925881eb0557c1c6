import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { loadConfig } from "../../generator/config/config.js";
import { readOpenApi } from "../../generator/import/openapi/read.js";
import { Sources } from "../../generator/load/sources.js";
import { corpusDescriptions } from "../import/openapi/descriptions.js";
import { overStdio } from "../serve/support.js";
import { loadFolder } from "../support/contracts.js";
import { corpus } from "../support/corpus.js";
import { describeNeeding } from "../support/needs.js";
import { tempDirectory } from "../support/project.js";
import { CHANGES, REFUSALS } from "./exceptions.js";
import { prismFolder, startPrism, TOKEN_PATH } from "./prism.js";
import { importInto, pointAt } from "./project.js";
import { samplerOf } from "./samples.js";

const SIZES = ["minimal", "random", "random", "full"];

/** An operation's examples of success in JSON, each with what makes Prism send it. */
const examplesOf = ({ responses }) =>
  responses
    .filter(({ code }) => /^2\d\d$/.test(code))
    .flatMap(({ code, contents = [] }) =>
      (contents.find(({ mediaType }) => mediaType === "application/json")?.examples ?? [])
        .filter(({ value }) => value !== undefined)
        .map(({ key, value }) => ({ wanted: { code: Number(code), exampleKey: key }, value })),
    );

/** Whether the client got what Prism sent. */
function hasArrived({ answer: { status, headers, body }, result: { isError, content } }) {
  if (isError) return false;
  const [{ text }, file] = content;
  if (body.length === 0) return JSON.parse(text).status === status;
  if (file) {
    const bytes = file.data ?? file.resource.blob;
    return body.equals(bytes ? Buffer.from(bytes, "base64") : Buffer.from(file.resource.text));
  }
  if (!/json/.test(headers["content-type"])) return text === body.toString();
  const sent = JSON.parse(body);
  if (typeof sent === "string") return text === sent;
  // An integer that a double would round arrives as its digits.
  const exact = (_, value, { source }) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  return isDeepStrictEqual(JSON.parse(text), JSON.parse(body, exact));
}

/** Calls every tool through `toolc serve`, and yields each call with what Prism made of it. */
async function* callsOf(file, prism) {
  const { root } = await importInto(file);
  const env = pointAt(root, prism.url, TOKEN_PATH);
  // Samples of a write may be equal, and the user is then asked whether to run it again.
  const onAsk = () => ({ action: "accept", content: {} });
  const [{ client, names }, { tools }] = await Promise.all([
    overStdio(root, [], { env, onAsk }),
    loadFolder(root),
  ]);
  expect(names).toHaveLength(prism.operations.length);
  const sources = new Sources(tempDirectory());
  const source = await readOpenApi(
    { file },
    { sources, config: loadConfig(sources).config, folder: "contracts" },
  );
  const ids = new Map(source.tools.map(({ name, id }) => [name.value, id]));
  for (const contract of tools.map(({ versions }) => versions[0])) {
    const { name } = contract;
    const described = prism.operations.find(({ iid }) => iid === ids.get(name));
    const examples = examplesOf(described);
    const draw = samplerOf(contract);
    for (let index = 0; index < Math.max(SIZES.length, examples.length); index++) {
      const [args, example] = [draw(SIZES[index] ?? "random"), examples[index]];
      const call = () => client.callTool({ name, arguments: args });
      const { result, exchanges } = await prism.record(described, example?.wanted, call);
      yield { name, args, described, example, result, requests: exchanges.length, ...exchanges[0] };
    }
  }
}

const reasonIn = (rules, ...facts) => Object.keys(rules).find((reason) => rules[reason](...facts));

describeNeeding(prismFolder, "TOOLC_PRISM is not set", "sampled calls through toolc serve", () => {
  const files = (corpus ? corpusDescriptions() : []).map((file) => [basename(file), file]);

  if (!corpus) test.skip("TOOLC_CORPUS is not set");

  test.concurrent.for(files)(
    "Prism accepts those of %s, and its examples arrive",
    async ([api, file], { onTestFinished }) => {
      const prism = await startPrism(file);
      onTestFinished(prism.close);
      const counts = {
        calls: 0,
        accepted: 0,
        "with a body that Prism cannot check": 0,
        "answers arrived": 0,
      };
      const count = (what) => {
        counts[what] = (counts[what] ?? 0) + 1;
      };
      const [faults, accepted] = [[], new Set()];

      for await (const call of callsOf(file, prism)) {
        const { name, args, operation, described, example, answer, result } = call;
        const fault = (what) =>
          faults.push(`${name} ${JSON.stringify(args).slice(0, 300)}: ${what.slice(0, 900)}`);
        count("calls");
        if (call.requests !== 1 || !operation) {
          fault(`${call.requests} requests, and ${result.content[0].text}`);
          continue;
        }

        const violations = operation.iid === described.iid ? call.violations : [`Routed to ${operation.iid}`];
        const reasons = violations.map((violation) => reasonIn(REFUSALS, violation, call));
        if (reasons.includes(undefined)) fault(violations.filter((_, index) => !reasons[index]).join("; "));
        else if (reasons.length > 0) count(`refused: ${reasons[0]}`);
        else {
          count("accepted");
          accepted.add(name);
          if (call.isUnchecked) count("with a body that Prism cannot check");
        }

        if (example) count("examples");
        if (hasArrived(call)) {
          count("answers arrived");
          const isExample =
            example && [JSON.stringify(example.value), example.value].includes(String(answer.body));
          if (isExample) count("examples arrived");
          else if (example) fault(`Prism sent ${answer.body} for ${example.wanted.exampleKey}`);
        } else {
          const reason = reasonIn(CHANGES, call);
          if (reason) count(`changed: ${reason}`);
          else
            fault(
              `Prism sent ${answer.status} ${String(answer.body).slice(0, 400)}, and the client got ${result.content[0].text}`,
            );
        }
      }

      const summary = {
        operations: prism.operations.length,
        "with an accepted call": accepted.size,
        ...counts,
      };
      process.stdout.write(`${api} ${JSON.stringify(summary, null, 2)}\n`);
      expect(faults).toEqual([]);
    },
  );
});
