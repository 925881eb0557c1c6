import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tools } from "../../generated/index.js";
import { describeReplay } from "../../generator/cli/replay/describe.js";
import { readBundle, UnreadableBundle } from "../../runtime/gateway/observe/replay/read-bundle.js";
import { replay } from "../../runtime/gateway/observe/replay/replay.js";
import saved from "../suites/bundle-format-1.json" with { type: "json" };
import { mutateValue } from "./mutate.js";

const call = { ...saved.calls[0], tool: "refund_payment", timeoutStage: "run" };
const BUNDLE = {
  ...saved,
  outcome: { next: "stop", stopCode: "REPEATED_ERROR" },
  calls: [call, { ...call, tooLarge: true }, { ...call, tool: undefined, nearest: "get_order" }],
  limits: { argumentBytes: 100, argumentDepth: 64 },
};

export const bundleTarget = () => ({
  make: (random) => JSON.stringify(mutateValue(random, mutateValue(random, BUNDLE))),
  async check(text) {
    const folder = mkdtempSync(join(tmpdir(), "toolc-fuzz-"));
    try {
      const file = join(folder, "bundle.json");
      writeFileSync(file, text);
      const bundle = readBundle(file);
      describeReplay(file, bundle, await replay(bundle, tools));
      return "accepted";
    } catch (error) {
      if (error instanceof UnreadableBundle) return "unreadable";
      throw error;
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
});
