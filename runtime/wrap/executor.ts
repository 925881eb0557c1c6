import { BackendError } from "../core/backend-error.js";
import type { ExecutorContext } from "../core/executor.js";

export type WrapContext = Omit<ExecutorContext, "fail">;

/** An executor that calls a framework's tool. `Output` is taken from the contract. */
export interface WrappedExecutor<Output> {
  check(input: unknown, ctx: WrapContext): Promise<void>;
  run(input: unknown, ctx: WrapContext): Promise<Output>;
}

/** Tries a call and changes nothing. Returns the function that carries it out. */
type Prepare = (input: unknown, ctx: WrapContext) => Promise<(ctx: WrapContext) => Promise<unknown>>;

/** `run` uses what `check` has prepared, or else prepares it, so a `check` of the user's own skips no safeguard. */
export function executorOf<Output>(prepare: Prepare): WrappedExecutor<Output> {
  const prepared = new WeakMap<object, Awaited<ReturnType<Prepare>>>();
  return {
    async check(input, ctx) {
      prepared.delete(input as object);
      prepared.set(input as object, await prepare(input, ctx));
    },
    async run(input, ctx) {
      const checked = prepared.get(input as object);
      prepared.delete(input as object);
      return (await (checked ?? (await prepare(input, ctx)))(ctx)) as Output;
    },
  };
}

/** Finds a tool in a list by its name, so that the list may be reordered. */
export function toolNamed(tools: readonly unknown[] | undefined, name: string): object {
  const found = tools?.find((tool) => Object(tool).name === name);
  if (!found) throw new TypeError(`The list has no tool named ${JSON.stringify(name)}.`);
  return found;
}

/** So that an export which has moved stops the start, and not a call. */
export function requireMethod<Tool>(tool: object | undefined, method: string, wrapper: string): Tool {
  if (typeof Object(tool)[method] === "function") return tool as Tool;
  throw new TypeError(`${wrapper} needs a tool that has \`${method}\`. Does its module still export it?`);
}

/** Nothing has run, and the model may correct the call. */
export function refusal(detail: string): BackendError {
  return new BackendError("refused", "The tool refused its input.", { detail });
}

/** The tool's own word that it failed, which does not show that it changed nothing. */
export function reportedError(detail: string): BackendError {
  return new BackendError("reported", "The tool returned an error.", { detail });
}

/** Runs a step that comes after the tool's work. If it throws, the work is still done, but no result may be shown. */
export async function afterEffect<Result>(step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    throw Object.assign(new BackendError("unreadable", "The tool ran, but its result was withheld."), {
      cause,
    });
  }
}
