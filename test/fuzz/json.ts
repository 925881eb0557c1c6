import assert from "node:assert/strict";
import { parse } from "../../generator/load/parse.js";
import { parseJson } from "../../runtime/values/parse-json.js";
import { anyJson, isPlain, mutateText } from "./mutate.js";

const TOKEN = /("(?:[^"\\]|\\.)*")(\s*:)?|[{}[\]]|-?\d[\d.eE+-]*/g;
const YAML_TOKENS = [
  ..."{}[],:#&*!|>?-'\"\n\t %",
  "&a ",
  "*a",
  "<<: ",
  "\n- ",
  "\n  ",
  "---\n",
  "!!str ",
  "? ",
  ": ",
];

/** What is wrong with a text, by other means than the parser's. "large" is a number that may be either. */
export function faultsOf(text, maxDepth) {
  try {
    JSON.parse(text);
  } catch {
    return new Set(["syntax"]);
  }
  const faults = new Set();
  const open = [];
  for (const [token, string, colon] of text.matchAll(TOKEN)) {
    if (colon) {
      const key = JSON.parse(string);
      if (open.at(-1).includes(key)) faults.add("repeated-key");
      open.at(-1).push(key);
    } else if (token === "{" || token === "[") {
      if (open.push([]) > maxDepth) faults.add("too-deep");
    } else if (token === "}" || token === "]") open.pop();
    else if (!string && Math.abs(Number(token)) >= 2 ** 53) {
      faults.add(/^-?\d+$/.test(token) || !Number.isFinite(Number(token)) ? "unsafe-number" : "large");
    }
  }
  return faults;
}

const jsonText = (random) => JSON.stringify(anyJson(random, 4), null, random.pick([0, 0, 1]));

export const jsonTarget = () => ({
  make(random) {
    const maxDepth = random.pick([2, 4, 64]);
    const whole = jsonText(random);
    if (random.chance(0.15))
      return { maxDepth, text: `[${whole}]`.slice(0, random.integer(0, whole.length + 1)), cut: true };
    if (random.chance(0.2))
      return { maxDepth, text: whole.replace(/"\w+":/g, (key) => random.pick([key, '"a":', '"\\u0061" :'])) };
    return { maxDepth, text: random.chance(0.1) ? whole : mutateText(random, whole) };
  },
  check({ text, maxDepth, cut }) {
    const { value, fault } = parseJson(text, maxDepth);
    const expected = faultsOf(text, maxDepth);
    if (!fault) {
      expected.delete("large");
      assert.deepEqual([...expected], []);
      assert.deepEqual(value, JSON.parse(text));
      return "accepted";
    }
    assert(fault.offset >= 0 && fault.offset <= text.length);
    if (cut) assert.notEqual(fault.reason, "syntax");
    if (expected.has("large")) expected.add("unsafe-number");
    assert(expected.has("syntax") || expected.has(fault.reason), `${fault.reason} is not its fault`);
    return fault.reason;
  },
});

export const yamlTarget = () => ({
  make: (random) => mutateText(random, jsonText(random), YAML_TOKENS),
  check(text) {
    const { value, findings } = parse("a.yaml", text);
    assert(value === undefined ? findings.length > 0 : isPlain(value));
    if (faultsOf(text, 64).size === 0 && findings.length === 0) assert.deepEqual(value, JSON.parse(text));
    return findings[0]?.code ?? "accepted";
  },
});
