import type { FailureClass } from "../../../core/outcome.js";
import { fileModules, isOnWorkers } from "../../../core/platform.js";
import type { Ending } from "../../../providers/protocol.js";
import { countedMs } from "../../../values/steps.js";
import {
  BUNDLE_FORMAT,
  type BundledCall,
  LAYERS,
  type ReplayBundle,
  type TurnFailure,
} from "../../api/bundle.js";
import { ERRORS } from "../../api/error-codes.js";
import type { Answer, AnsweredCall } from "../../state/answer.js";
import type { Session } from "../../state/session.js";
import type { TurnState } from "../../state/turn.js";
import { maskCall } from "./mask-call.js";

/** Codes that only follow from something else. */
const CONSEQUENCES = ["PREREQUISITE_FAILED", "NOT_RUN", "TASK_STOPPED"];

/** The layers of the failures that no call carries. Any other stop is one of orchestration. */
const TURN_LAYERS: Record<string, FailureClass> = {
  REQUIRED_TOOL_MISSING: "selection",
  MODEL_REFUSED: "selection",
  RESPONSE_CUT_OFF: "syntax",
  RESPONSE_INCOMPLETE: "syntax",
  RESPONSE_FAILED: "syntax",
};

/** Masking holds up the whole process, so a turn's later calls are saved without arguments once this has passed. */
const MASKING_MS = 1000;

/** The clock of Workers stands still while code runs. */
const maskingClock = (): number => (isOnWorkers() ? countedMs() : performance.now());

export interface TurnEnd {
  next: ReplayBundle["outcome"]["next"];
  ending?: Ending;
  /** The code of what went wrong with the turn as a whole. */
  fault?: string;
}

export async function capture(
  session: Session,
  turn: TurnState,
  calls: readonly AnsweredCall[],
  end: TurnEnd,
): Promise<void> {
  const bundle = bundleOf(session, turn, calls, end);
  if (!bundle) return;
  const { services } = session;
  const { replays } = services;
  if (typeof replays === "string") await writeBundle(replays, bundle);
  else services.listeners.notify("replays", () => replays?.(bundle));
}

function bundleOf(
  session: Session,
  turn: TurnState,
  calls: readonly AnsweredCall[],
  { next, ending, fault }: TurnEnd,
): ReplayBundle | undefined {
  const failure = earliestFailure(calls, fault);
  if (!failure) return undefined;
  const { eventBase, toolPolicy, services } = session;
  const { argumentBytes, argumentDepth } = services.limits;
  const deadline = maskingClock() + MASKING_MS;
  const bundle: ReplayBundle = {
    format: BUNDLE_FORMAT,
    time: new Date().toISOString(),
    ...eventBase,
    model: turn.model ?? eventBase.model,
    turnId: turn.id(),
    toolChoice: toolPolicy,
    limits: { argumentBytes, argumentDepth },
    ending,
    failure,
    outcome: { next, stopCode: next === "stop" ? (session.task.stop?.code ?? fault) : undefined },
    calls: calls.map((call) => bundledCall(call, deadline)),
  };
  return JSON.parse(JSON.stringify(bundle));
}

/** A write whose output was withheld has succeeded, but that is an incident all the same. */
function errorOf({ error, withheld }: Answer): BundledCall["error"] {
  const found = error ?? (withheld && { code: withheld, ...ERRORS[withheld as keyof typeof ERRORS] });
  return found
    ? { code: found.code, kind: found.kind, class: found.class, retryable: found.retryable }
    : undefined;
}

function earliestFailure(calls: readonly AnsweredCall[], fault: string | undefined): TurnFailure | undefined {
  const layers = Object.keys(LAYERS);
  const rank = (failure: TurnFailure): number =>
    CONSEQUENCES.includes(failure.code) ? layers.length + 1 : layers.indexOf(failure.class);
  const failures = calls.flatMap(({ call, answer }): TurnFailure[] => {
    const error = errorOf(answer);
    return error && error.code !== "HELD"
      ? [{ class: error.class, code: error.code, callId: call.sent.id }]
      : [];
  });
  const [first] = failures.sort((a, b) => rank(a) - rank(b));
  if (fault === undefined || (first && !CONSEQUENCES.includes(first.code))) return first;
  return { class: TURN_LAYERS[fault] ?? "orchestration", code: fault };
}

function bundledCall({ call, answer }: AnsweredCall, deadline: number): BundledCall {
  const { session, sent, offer, tool } = call;
  const { retries = 0, timeoutStage } = answer;
  const checked = !call.failure;
  const { catalogue, limits } = session.services;
  const error = errorOf(answer);
  // Masking runs the checks again, several times.
  const tooSlow = answer.failure?.faults?.includes("too-slow") || maskingClock() > deadline;
  const { code, ...masked } = tooSlow
    ? { code: call.failure?.provisional ? undefined : answer.failure?.faults && error?.code }
    : maskCall(tool, offer, sent.arguments, limits);
  const declared = checked && tool?.policy.errors.some((known) => known.code === error?.code);
  return {
    id: sent.id,
    tool: offer?.tool ?? catalogue.tools.get(sent.name)?.name,
    nearest: offer ? undefined : answer.failure?.feedback?.suggestion,
    version: offer?.version,
    ...masked,
    decidedBy: checked ? "later" : code !== undefined && code === error?.code ? "arguments" : "protocol",
    state: answer.state,
    error: error && declared ? { ...error, declared } : error,
    faults: answer.failure?.faults,
    retries,
    timeoutStage,
  };
}

/** Named by its time, code and turn. It appears whole or not at all. */
async function writeBundle(folder: string, bundle: ReplayBundle): Promise<void> {
  const name = [bundle.time, bundle.failure.code, bundle.turnId.slice(0, 8)].join("-").replace(/[^\w-]/g, "");
  const { fs, path } = fileModules();
  const { mkdir, rename, writeFile } = fs.promises;
  const file = path.join(folder, `${name}.json`);
  await mkdir(folder, { recursive: true });
  await writeFile(`${file}.part`, `${JSON.stringify(bundle, null, 2)}\n`);
  await rename(`${file}.part`, file);
}
