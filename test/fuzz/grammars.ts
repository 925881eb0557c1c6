import assert from "node:assert/strict";
import { formatPath, formatPlace, parsePath, parsePlace } from "../../runtime/values/path.js";
import { loadFiles } from "../support/contracts.js";
import { KEYS, mutateText, several } from "./mutate.js";

const PATH_TOKENS = [...'.[]*"\\ a0\n\u2028', "[]", ".*", '\\"'];

export const pathTarget = () => ({
  make(random) {
    const key = () => mutateText(random, random.pick(KEYS), PATH_TOKENS);
    const steps = several(random, 4, () => random.pick(["items", "values", { key: key() }, { key: key() }]));
    const place = several(random, 4, () => (random.chance(0.3) ? random.integer(0, 20) : key()));
    return { steps, place, text: mutateText(random, formatPath(steps), PATH_TOKENS) };
  },
  check({ steps, place, text }) {
    assert.deepEqual(parsePath(formatPath(steps)), steps);
    assert.deepEqual(parsePlace(formatPlace(place)), place);
    const parsed = parsePath(text);
    if (!parsed) return "malformed";
    assert.deepEqual(parsePath(formatPath(parsed)), parsed);
    const bare = (path) => path.replaceAll(/["\\]/g, "");
    assert.equal(bare(formatPath(parsed)), bare(text), "a part of the text was passed over");
    return "accepted";
  },
});

const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_TOKENS = [..."0159 .,-+esmhdSM\n٣", "ms", "min", "9".repeat(400)];
const CONTRACT = {
  name: "tool",
  version: 1,
  purpose: "Waits.",
  idempotency: "read_only",
  input: { type: "object" },
};

export const durationTarget = () => ({
  make: (random) => mutateText(random, random.pick(["10s", "500ms", "1.5 m", "24h"]), DURATION_TOKENS),
  async check(timeout) {
    const { tools, diagnostics } = await loadFiles({ "contracts/tool.yaml": { ...CONTRACT, timeout } });
    if (tools.length === 0) {
      assert.deepEqual(
        diagnostics.map(({ code }) => code),
        ["invalid-value"],
      );
      return "refused";
    }
    const unit = Object.keys(UNITS).find((name) => timeout.endsWith(name));
    const { timeoutMs } = tools[0].versions[0].policy;
    assert.equal(timeoutMs, Math.round(Number(timeout.slice(0, -unit.length)) * UNITS[unit]));
    assert(timeoutMs >= 1 && timeoutMs <= 24 * UNITS.h);
    return "accepted";
  },
});
