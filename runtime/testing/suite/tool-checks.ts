import { CONVERTER_GROUPS } from "../../core/executor.js";
import type { Tool } from "../../core/tool.js";
import type { LoadedVersion } from "../../gateway/tools/catalogue.js";
import { errorCheck } from "./error-checks.js";
import { type Check, randomFor, type Subject, type Trial } from "./subject.js";
import { downgradeCheck, upgradeCheck } from "./upgrade-checks.js";
import { InputChecks } from "./version-checks.js";

/** The checks that need no set-up. One that the contract gives no cause for is absent. */
export interface ToolChecks {
  versions: {
    number: number;
    accepts: Check;
    refuses: Check;
    roundTrips: Check;
    upgrades?: Check;
    downgrades?: Check;
  }[];
  tellsOf(code: string): Check;
}

/** The entry says which checks there are, so nothing is loaded until one runs. */
export function toolChecks(
  entry: Tool,
  load: () => Promise<Subject>,
  executorOf: () => Promise<object>,
): ToolChecks {
  const versions = entry.versions.map((number, index): ToolChecks["versions"][number] => {
    const about =
      (check: (subject: Subject, version: LoadedVersion, trial: Trial) => Promise<void>): Check =>
      async (trial) => {
        const subject = await load();
        return check(subject, subject.versions[index] as LoadedVersion, trial);
      };
    let shared: InputChecks | undefined;
    const input = (check: keyof InputChecks): Check =>
      about((subject, version, trial) => {
        shared ??= new InputChecks(subject, version, randomFor(trial.seed, `${entry.name} ${number}`));
        return shared[check](trial);
      });
    const convertsOutput = entry.converters?.some(
      ([group, to]) => group === CONVERTER_GROUPS.output && to === `v${number + 1}`,
    );
    return {
      number,
      accepts: input("accepts"),
      refuses: input("refuses"),
      roundTrips: input("roundTrips"),
      upgrades:
        number === entry.versions.at(-1)
          ? undefined
          : about((subject, version, trial) => upgradeCheck(subject, version, executorOf)(trial)),
      downgrades: convertsOutput
        ? about((subject, version, trial) => downgradeCheck(subject, version, executorOf)(trial))
        : undefined,
    };
  });
  return { versions, tellsOf: (code) => async (trial) => errorCheck(await load(), code)(trial) };
}
