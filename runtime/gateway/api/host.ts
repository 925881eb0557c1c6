import type { Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { Stop } from "../../core/outcome.js";
import type { Provider, WireTool } from "../../core/wire.js";
import type { CallFault, Ending, ToolChoice } from "../../providers/protocol.js";
import type { Budget } from "./settings.js";
import type { CallResult, Choices, HandleOptions, TaskOptions, ToolCall, Turn } from "./task.js";

/** A tool as a model is shown it, under `name`. Its schemas are shared: copy one before an SDK changes it. */
export interface ListedTool extends Omit<WireTool, "codec" | "quota" | "choices" | "formerNames"> {
  /** The contract's name. */
  tool: string;
  version: number;
}

export interface RunOptions extends Pick<HandleOptions, "onCall" | "onProgress"> {
  /** The framework's own. It cancels calls as the task's signal does. */
  signal?: AbortSignal | undefined;
}

export interface HostedCall extends ToolCall {
  /** Why it must not run, however the response ended. */
  fault?: CallFault | undefined;
}

/** What the gateway's own reader finds in a provider's response. */
export interface ReadResponse {
  ending: Ending;
  calls: HostedCall[];
}

/** One whole response of a model, as a framework has parsed it. */
export interface HostedTurn extends RunOptions {
  /** With the calls' ids, it tells this response from the task's others. It is the same for a redelivery. */
  id: string;
  model?: string | undefined;
  /** Calls run after `"calls"`, and after nothing else. A final answer is `"finished"`. */
  ending: Ending;
  /** Each has an id that is unique in the task. */
  calls: readonly HostedCall[];
  /** What the model said. A call that is written in a final answer gets a `prompt`, and never runs. */
  text?: string | undefined;
}

/** What the application does after a turn. */
export interface TurnOutcome {
  readonly next: Turn["next"];
  /** The results of the calls that were run this time, in the model's order. */
  readonly calls: CallResult[];
  readonly stop?: Stop | undefined;
  /** A message for the model, where there is no result to carry it. */
  readonly prompt?: string | undefined;
}

/** A response that has been counted and checked against the contracts. None of its calls has started. */
export interface CheckedTurn {
  /**
   * Takes the calls with these ids, or else all that have not started, through the remaining checks and runs
   * those that pass. A response without calls is run too, since that is how its task becomes done.
   */
  run(ids?: readonly string[]): Promise<TurnOutcome>;
  /**
   * For a framework that starts each call itself: asks now for the approvals that the calls need, and runs nothing.
   * If calls are held and none waits, plan again once the ready ones have ended. `approvedRunFirst` is for a framework
   * that resumes approved calls before held ones: a call that must not overtake a held one is then asked about later.
   */
  plan(options?: { approvedRunFirst?: boolean }): Promise<Plan>;
  /**
   * Runs one call, in the caller's async context. Those that are started in one tick keep the gateway's order.
   * `input` is what the framework hands its tool: if a wrapper has changed it, that is what is checked and run.
   */
  runCall(id: string, options?: { input?: unknown; signal?: AbortSignal | undefined }): Promise<CallResult>;
  /** Records that a person said no to a call, and gives its answer: a refusal, or the result of a write that it is too late to stop. Otherwise undefined. */
  decline(id: string, by: string, note?: string): Promise<CallResult | undefined>;
  /** Concludes a turn of which some calls were never started. It does no harm to any other. */
  end(): Promise<TurnOutcome>;
}

/** What can be done now with the calls of a turn. */
export interface Plan {
  /** The ids of the calls that may start. */
  readonly ready: string[];
  /** The calls that a person must decide, each with its `approval`. */
  readonly waiting: CallResult[];
  /** The ids of the calls that come after those. */
  readonly held: string[];
  /** Keep it with the framework's state: `resume` takes it, in any process. It holds those calls' arguments, sealed. */
  readonly ticket: string | undefined;
}

/** The calls of a ticket. Run or decline those that were `waiting`, then plan the rest. */
export interface ResumedTurn {
  readonly turn: CheckedTurn;
  readonly calls: ToolCall[];
  readonly waiting: string[];
}

/** A call of a ticket, and what the model is to be told of it. */
export interface AbandonedCall extends ToolCall {
  result: string;
}

/** An adapter's view of one task, or of one call without a task. */
export interface TaskHost {
  /** What it was opened with. */
  readonly info: {
    readonly provider: Provider | undefined;
    readonly principal: Principal;
    readonly signal: AbortSignal | undefined;
    readonly budget: Readonly<Budget>;
  };
  /** For the next request to the model. */
  readonly toolChoice: ToolChoice;
  /** What the model is to be shown: all of the task's tools, or those with these names. Empty without a provider. */
  listTools(names?: readonly string[]): ListedTool[];
  /** Whether a call to this tool may have to wait for one that the model makes after it. */
  hasPrerequisites(name: string): Promise<boolean>;
  /** The tool that a model's name for it stands for. Over MCP, older versions are callable though not listed. */
  findTool(name: string): (Pick<ListedTool, "tool" | "version"> & Partial<ListedTool>) | undefined;
  /** Whether an output fits the version of this name. One that was stored, masked or downgraded may not. */
  fitsOutput(name: string, output: Json): boolean;
  /** An output as the model may get it: itself, or a copy that is cut to the tool's limit. */
  cutOutput(name: string, output: Json): Promise<Json>;
  /**
   * Reads a provider's whole response, or a list of its stream's events, as `task.handle` would. `otherTools` names
   * the application's own. Undefined if it is of no API that the gateway knows.
   */
  read(raw: unknown, otherTools?: readonly string[]): Promise<ReadResponse | undefined>;
  checkTurn(turn: HostedTurn): Promise<CheckedTurn>;
  /** The rest of a turn. Undefined if the ticket is another task's, or has been changed. */
  resume(ticket: string, options?: RunOptions): Promise<ResumedTurn | undefined>;
  /** For a turn of this conversation that will not be resumed: refuses what has not started. Empty for a changed ticket. */
  abandon(ticket: string, by: string): Promise<AbandonedCall[]>;
  /** Checks and runs one call, as `task.call` does. */
  call(call: ToolCall, options?: RunOptions): Promise<CallResult>;
  /** The id of the approval that was asked for exactly this call. A client's history may claim one that never was. */
  findApproval(call: ToolCall): Promise<string | undefined>;
  /** Records a person's decision. Returns false if the approval was decided before, or has expired; but a no overrules a yes until the call starts. */
  decide(approval: string, decision: "approved" | "denied", by: string, note?: string): Promise<boolean>;
  /** Ends the task, for a reason that only the adapter can see. */
  stop(reason: { code: string; message: string }): Promise<void>;
}

/** Who makes a call without a task, and what they have said about where it belongs. */
export interface Caller {
  principal: Principal;
  context?: unknown;
  signal?: AbortSignal | undefined;
  /** Left out, all of the principal's calls are one conversation. */
  conversation?: string | undefined;
  /** The client's name for its task, if it gives one. The ledger keeps no pins, budget or stop for it. */
  task?: string | undefined;
  /** Overrides `limits.duplicateWindowMs`. */
  duplicateWindowMs?: number | undefined;
  /** The values of the fields with `x-choices`. Nothing is pinned, so these hold for this call. */
  choices?: Choices | undefined;
  /** Whether the caller's user can be asked about a call. */
  canAsk: boolean;
  /** With `"caller"`, that user decides its approvals. Otherwise it waits for `gateway.approve`, and runs when it is sent again. */
  approver?: "caller" | undefined;
  /** The caller's W3C trace context. It parents the call's span and names its events' trace, unless it is malformed. */
  traceparent?: string | undefined;
  tracestate?: string | undefined;
}

export type GatewayHostOptions = Pick<TaskOptions, "tools">;

/** An adapter's view of a gateway whose clients own the loop. The tools have their MCP form. */
export interface GatewayHost {
  /**
   * The newest version of each tool, or of those with these names. Rejects if the tools cannot be loaded, and
   * tells `onError` why.
   */
  listTools(choices?: Choices, names?: readonly string[]): Promise<ListedTool[]>;
  /** Throws unless these are sound, and give values for each field with `x-choices`. */
  checkChoices(choices: Choices | undefined): void;
  readonly isLoaded: boolean;
  /** Loads the tools now, as `listTools` and `open` would. It never rejects: a failure is left for those to report. */
  load(): Promise<void>;
  /** As a task's, for a caller that cannot wait. It finds nothing until `isLoaded`. */
  findTool: TaskHost["findTool"];
  /** Opens a host for one call. */
  open(caller: Caller): Promise<TaskHost>;
  /** What the model is told of a call that has no principal. */
  refuseAnonymous(): string;
  /** Passes an exception to `onError`, and returns what the model is told in its place. */
  refuseAfter(error: unknown): string;
}
