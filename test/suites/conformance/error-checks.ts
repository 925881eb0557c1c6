import type { DeclaredError } from "../../../runtime/core/contract.js";
import type { AnyExecutor } from "../../../runtime/gateway/tools/catalogue.js";
import { play } from "../../../runtime/testing/scenario/scenario.js";
import {
  alone,
  type Check,
  ensure,
  needsExample,
  type Subject,
  validInput,
  vouchFor,
} from "../../../runtime/testing/suite/subject.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import { ensureOutcome } from "./cast.js";

/** A longer text may be cut to fit the feedback's limit. */
const UNCUT_CHARACTERS = 60;

export function errorCheck(subject: Subject, code: string): Check {
  const { name, policy, newest, providers } = subject;
  const error = policy.errors.find((declared) => declared.code === code) as DeclaredError;
  const { kind, message, repair } = error;
  const stops = error.stop === true || kind === "NOT_AUTHORIZED";
  const repairable = repair !== undefined && !stops;
  const attempts = kind === "TEMPORARY_UNAVAILABLE" && !stops ? policy.attempts : 1;
  const run: AnyExecutor["run"] = (_input, ctx) => ctx.fail(code, { left: 1 });

  return async (trial) => {
    const input = validInput(newest);
    if (input === undefined) return needsExample(trial);
    const options = {
      tools: alone(subject),
      executors: { [name]: { run } },
      // Just enough for the retries, so that the task would stop if the error itself cost a repair.
      budget: { repairs: attempts - 1 },
    };
    await play({ ...options, seed: trial.seed }, async (stage) => {
      const known = vouchFor(newest.input, applyDefaults(newest.input, input));
      const task = await stage.task({ provider: trial.random.pick(providers), known });
      const { calls, next } = await task.send([{ tool: name, input }], { approve: true });
      const [call] = calls;
      ensureOutcome(call, `failed ${code}`, "The call");
      const told = JSON.parse(call.result).error;
      const says = (text: string | undefined, meant: string): boolean | undefined =>
        text?.startsWith(meant.slice(0, UNCUT_CHARACTERS));
      const isProper = repairable
        ? says(told.message, message) && says(told.repair, repair)
        : Object.keys(told).length === 2;
      ensure(
        told.code === code && told.retryable === repairable && isProper,
        `The model is told ${call.result}`,
      );
      ensure(
        call.error?.kind === kind && call.error.message === message,
        "The application gets another kind or message.",
      );
      ensure(next === (stops ? "stop" : "continue"), `After it, the loop is told "${next}".`);
      ensure(
        stage.runs.length === attempts,
        `The executor ran ${stage.runs.length} times, and not ${attempts}.`,
      );
    });
  };
}
