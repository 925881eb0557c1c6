import type { Awaitable, Executor, Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { Tool, Tools } from "../../core/tool.js";

type TypesOf<T extends Tool> = NonNullable<T["types"]>;

/** One call, and the state of the world that it meets. */
export interface SandboxCase<Input = unknown, Context = unknown, Who extends Principal = Principal> {
  /** A function where it needs something that `setUp` or `arrange` made, such as an id. */
  input: Input | ((context: Context) => Awaitable<Input>);
  /** In place of the sandbox's. */
  principal?: Who;
  /** Brings a fresh world into the state that the case needs. */
  arrange?(context: Context): unknown;
}

/** A call that must succeed, and what must be true afterwards. */
export interface SuccessCase<
  Input = unknown,
  Output = unknown,
  Context = unknown,
  Who extends Principal = Principal,
> extends SandboxCase<Input, Context, Who> {
  /** The fields that the output must have. */
  output?: Partial<Output>;
  /** Throws if the world is not as it should be after the call. */
  verify?(context: Context, output: Output): unknown;
}

/** Lets the generated tests run one tool's real executor. Each try gets a world of its own. */
export interface Sandbox<T extends Tool = Tool, Context = unknown, Who extends Principal = Principal> {
  /** Makes a world that is safe to change, and returns the executor's `ctx.context`. */
  setUp(): Awaitable<Context>;
  /** All that the tool could change, as plain data. Leave out what changes by itself, such as logs. */
  snapshot(context: Context): unknown;
  /** Runs after each try, whatever happened. */
  tearDown?(context: Context): unknown;
  /** Gives the executor to run, in place of the project's own. `pythonSandbox` has one. */
  executor?(): Promise<Executor<unknown, unknown, string>>;
  /** The executor's `ctx.principal`. */
  principal?: Who;
  /** Texts, such as credentials, that must never reach the model. */
  secrets?: readonly string[];
  /** Calls that succeed. Default: the contract's examples. */
  succeeds?: readonly SuccessCase<TypesOf<T>["input"], TypesOf<T>["output"], Context, Who>[];
  /** For each declared error, a call that ends in it. */
  fails?: { readonly [Code in TypesOf<T>["errorCode"]]?: SandboxCase<TypesOf<T>["input"], Context, Who> };
  /** What inputs of older versions must mean today. No schema can tell that a converter has the wrong unit. */
  upgrades?: readonly { version: number; input: Json; becomes: Partial<TypesOf<T>["input"]> }[];
  /** Paths into the input, such as `command`, whose values are never made up. `.` is the whole input. */
  fixed?: readonly string[];
  /** Whether the executor keeps a principal's records from the others. Default: as far as the snapshot shows owners. */
  isolated?: boolean;
  /** Someone with no right to `principal`'s records. Default: a principal whom the world does not know. */
  stranger?: Who;
  /** False if your application never runs two calls of this tool at once. */
  concurrent?: boolean;
  /** False if the work cannot be stopped once it has begun. */
  abortable?: boolean;
  /** With true, nothing is run, and the tool's test is skipped. */
  todo?: boolean;
}

/** What `sandboxes/index.ts` exports as `sandboxes`. A tool without an entry is never run. */
export type Sandboxes<T extends Tools = Tools, Context = unknown, Who extends Principal = Principal> = {
  readonly [Name in keyof T]?:
    | Sandbox<T[Name], Context, Who>
    | (Partial<Sandbox<T[Name], Context, Who>> & { todo: true });
};
