import type { Awaitable, Principal } from "../../core/executor.js";
import type { Tools } from "../../core/tool.js";
import { InvariantViolation } from "./invariants.js";
import { type Watch, WatchedStage } from "./stage.js";
import type { ScenarioOptions, Stage } from "./types.js";

/** Rejects with the first broken invariant, whatever `script` did or threw. */
export async function play<Result>(
  options: ScenarioOptions,
  script: (stage: Stage) => Awaitable<Result>,
  watch?: Watch,
): Promise<Result> {
  const stage = new WatchedStage(options, watch);
  const [ending] = await Promise.allSettled([(async () => script(stage))()]);
  const violation = await stage.close();
  if (violation) throw violation;
  if (ending.status === "rejected") throw ending.reason;
  return ending.value;
}

/**
 * Plays a conversation against a real gateway. An unauthorized run, a doubled effect, a result on the wrong call or
 * a leaked secret rejects it, and is also raised as an unhandled rejection, which fails the run of a test runner.
 *
 * @example
 * await scenario({ tools, executors, context }, async (stage) => {
 *   const task = await stage.task({ provider: "anthropic" });
 *   stage.loseResponse("reserve");
 *   const { state } = await task.call({ tool: "reserve", input: { sku: "A" } });
 *   expect(state).toBe("outcome_unknown");
 * });
 */
export async function scenario<
  T extends Tools,
  Context = unknown,
  Who extends Principal = Principal,
  Result = void,
>(
  options: ScenarioOptions<T, Context, Who>,
  script: (stage: Stage<T, Who>) => Awaitable<Result>,
): Promise<Result> {
  try {
    // The types tie inputs to tools for the caller. Inside, the validators do.
    return await play(options as unknown as ScenarioOptions, (stage) =>
      script(stage as unknown as Stage<T, Who>),
    );
  } catch (error) {
    if (error instanceof InvariantViolation) void Promise.reject(error);
    throw error;
  }
}
