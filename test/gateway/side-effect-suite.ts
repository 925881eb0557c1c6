import { afterEach, beforeAll, beforeEach, describe } from "vitest";
import { testGateway } from "../support/gateway.js";
import { compileShared } from "./contracts.js";
import { approvalCases } from "./side-effects/approvals.js";
import { duplicateCases } from "./side-effects/duplicates.js";
import { operationCases } from "./side-effects/operations.js";
import { outageCases } from "./side-effects/outages.js";
import { pruningCases } from "./side-effects/pruning.js";
import { repeatCases } from "./side-effects/repeats.js";
import { resendCases } from "./side-effects/resends.js";
import { retryCases } from "./side-effects/retries.js";
import { sharedApprovalCases } from "./side-effects/shared-approvals.js";
import { storedResultCases } from "./side-effects/stored-results.js";
import { unknownOutcomeCases } from "./side-effects/unknown-outcomes.js";

let compiled = null;

/** Every rule about side effects, on one kind of store. `open` answers an empty ledger that goes by `clock`. */
export function sideEffectSuite(name, open) {
  describe(`side effects on ${name}`, () => {
    const world = {};
    let gateways = [];

    beforeAll(async () => {
      compiled ??= compileShared();
      world.tools = await compiled;
    });

    beforeEach(async () => {
      let time = Date.UTC(2030, 0, 1);
      gateways = [];
      world.advance = (ms) => {
        time += ms;
      };
      world.ledger = await open({ now: () => time });
    });

    afterEach(async () => {
      await Promise.all(gateways.map((gateway) => gateway.close()));
      await world.ledger.close();
    });

    /**
     * A gateway that stands for one process. Its `link.before` and `link.after` see each of its ledger
     * operations, and break it by throwing; `cut()` breaks them all, as a crash or an outage would.
     */
    world.start = (executors, options) => {
      const link = {};
      const through = (method) => async (argument) => {
        await link.before?.(method, argument);
        const result = await world.ledger[method](argument);
        await link.after?.(method, argument);
        return result;
      };
      const ledger = { read: through("read"), commit: through("commit"), close: async () => {} };
      const process = testGateway(world.tools, executors, { ...options, ledger });
      gateways.push(process.gateway);
      const cut = () => {
        link.before = () => Promise.reject(new Error("connection lost"));
      };
      const mend = () => Object.assign(link, { before: undefined, after: undefined });
      return { ...process, link, cut, mend };
    };

    describe("duplicates", () => duplicateCases(world));
    describe("repeats that may be meant", () => repeatCases(world));
    describe("stored results", () => storedResultCases(world));
    describe("resends", () => resendCases(world));
    describe("pruning", () => pruningCases(world));
    describe("unknown outcomes", () => unknownOutcomeCases(world));
    describe("retries after an unknown outcome", () => retryCases(world));
    describe("approvals", () => approvalCases(world));
    describe("approvals of several calls", () => sharedApprovalCases(world));
    describe("outages", () => outageCases(world));
    describe("operations", () => operationCases(world));
  });
}
