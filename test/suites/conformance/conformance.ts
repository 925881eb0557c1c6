import { seedOfRun } from "../../../runtime/testing/scenario/seed.js";
import { loadSubject, randomFor, Untried } from "../../../runtime/testing/suite/subject.js";
import { Cast } from "./cast.js";
import { errorCheck } from "./error-checks.js";
import * as access from "./protocol-access.js";
import * as effects from "./protocol-effects.js";
import * as repeats from "./protocol-repeats.js";
import * as sources from "./protocol-sources.js";
import * as turns from "./protocol-turns.js";
import { InputChecks } from "./version-checks.js";

const PROTOCOL = {
  "runs no call of a stream that was cut": turns.cutStreams,
  "runs no call whose arguments are broken, unfinished or too large": turns.brokenArguments,
  "refuses unknown tools and ids, and answers every call": turns.unknownNames,
  "allows, forbids or requires tools as the policy says": turns.policies,
  "gives each of several calls its own result": turns.correlation,
  "runs dependent calls in the declared order": turns.declaredOrder,
  "refuses invented and stale ids": sources.provenance,
  "runs no write again for a response that is delivered twice": effects.redeliveries,
  "runs an idempotent write each time, under a new key": repeats.idempotentRepeats,
  "runs a repeatable write each time, blocks nothing for it, and passes it an abort":
    repeats.repeatableRepeats,
  "replays a write within its scope, and refuses other arguments under its key": repeats.scopedRepeats,
  "replays a keyless write, or doubts it until the model confirms it, once": repeats.keylessRepeats,
  "resends a lost write under its key where that is safe": effects.resends,
  "blocks any other lost write until it is settled": effects.lostResponses,
  "calls a timed-out write unknown until its outcome is proved": effects.timeouts,
  "stops a task that loops or runs out of budget, until it is restarted": turns.budgets,
  "asks authorize just before a call runs": access.authorization,
  "runs a call that needs approval only once it has it": access.approvals,
  "keeps sensitive values out of events and errors": access.redaction,
  "stops a tool at the kill switch": access.killSwitch,
  "runs no forbidden call that a tool's output talks the model into": access.plantedInstructions,
  "keeps the four invariants through seeded conversations": effects.seededConversations,
};

function checksOf(subject, seed) {
  const { name, versions, policy } = subject;
  return [
    ...versions.flatMap((version) => {
      const { version: number } = version.contract;
      const input = new InputChecks(subject, version, randomFor(seed, `${name} ${number}`));
      return ["accepts", "refuses", "roundTrips"].map((check) => [
        `${name} > version ${number} > ${check}`,
        (trial) => input[check](trial),
      ]);
    }),
    ...policy.errors.map(({ code }) => [`${name} > tells the model of ${code}`, errorCheck(subject, code)]),
  ];
}

/**
 * Holds toolc's validators, codecs and gateway to a project's contracts, with stand-ins for its executors. Only
 * toolc's own code can fail these. `skipped` has the names of those that the project gives no way to try.
 */
export async function conformance(tools, seed = seedOfRun()) {
  const subjects = await Promise.all(Object.values(tools).map(loadSubject));
  const cast = new Cast(subjects);
  const checks = [
    ...subjects.flatMap((subject) => checksOf(subject, seed)),
    ...Object.entries(PROTOCOL).map(([name, check]) => [name, (trial) => check(cast, trial)]),
  ];
  const result = { passed: [], failed: [], skipped: [], notes: [] };
  for (const [name, check] of checks) {
    try {
      await check({ seed, random: randomFor(seed, name), note: (what) => result.notes.push(what) });
      result.passed.push(name);
    } catch (error) {
      if (error instanceof Untried) result.skipped.push(name);
      else result.failed.push(`${name}: ${error.stack}`);
    }
  }
  return result;
}
