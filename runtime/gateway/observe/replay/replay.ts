import { getOwn } from "../../../core/json.js";
import type { FailureClass } from "../../../core/outcome.js";
import type { Tools } from "../../../core/tool.js";
import type { BundledCall, ReplayBundle } from "../../api/bundle.js";
import { EXECUTION_FAILED, TOOL_RETIRED } from "../../api/failures.js";
import { checkArguments } from "../../tools/arguments.js";
import { Catalogue, type LoadedTool } from "../../tools/catalogue.js";
import { type Converters, NoConverter, withConverters } from "../../tools/shims.js";

/** What today's contracts make of a recorded call or turn. */
export interface Verdict {
  /** Absent: nothing stands in its way. */
  error?: { class: FailureClass; code: string };
  faults?: readonly string[];
  /** Why the recorded answer is taken over, where the contracts do not decide it. */
  asRecorded?: string;
}

export interface Replay {
  /** One for each of the bundle's calls. */
  calls: Verdict[];
  /** For the bundle's `failure`. */
  failure: Verdict;
  /** Whether any call gets another class or code than it did. */
  changed: boolean;
}

/** Puts a bundle's calls to the checks that the contracts decide. It has no executor, so it can run none. */
export async function replay(
  bundle: ReplayBundle,
  tools: Tools,
  converters: Converters = {},
): Promise<Replay> {
  const calls: Verdict[] = [];
  for (const call of bundle.calls) calls.push(await rejudge(bundle, call, tools, converters));
  const { callId, ...error } = bundle.failure;
  const blamed = bundle.calls.findIndex((call) => call.id === callId && call.error?.code === error.code);
  return {
    calls,
    failure: calls[blamed] ?? { error, asRecorded: "it comes of the turn as a whole" },
    changed: calls.some(({ error: today }, index) => {
      const recorded = bundle.calls[index]?.error;
      return today?.code !== recorded?.code || today?.class !== recorded?.class;
    }),
  };
}

const verdictOf = ({ error, faults }: Pick<Verdict, "error" | "faults">): Verdict => ({
  error: error && { class: error.class, code: error.code },
  faults,
});

async function rejudge(
  { provider, limits }: ReplayBundle,
  call: BundledCall,
  tools: Tools,
  converters: Converters,
): Promise<Verdict> {
  const recorded = (why: string): Verdict => ({ ...verdictOf(call), asRecorded: why });
  const { version } = call;
  if (call.decidedBy === "protocol" || call.tool === undefined || version === undefined)
    return recorded("it comes of the response or the task, whatever the contracts say");
  const then = call.tool;
  const entry = getOwn(tools, then) ?? Object.values(tools).find(({ formerly }) => formerly?.includes(then));
  if (!entry) return verdictOf(TOOL_RETIRED);
  const { name } = entry;
  const executor = { ...withConverters(entry, getOwn(converters, name)), run: (): null => null };
  const tool = (await new Catalogue({ [name]: entry }, { [name]: executor }).load(name)) as LoadedTool;

  const called = tool.versions.find(({ contract }) => contract.version === version);
  const wire = provider && called?.contract.wire[provider];
  if (called && provider && !wire) return recorded(`the project is not compiled for ${provider}`);
  const text = call.tooLarge ? "x".repeat(limits.argumentBytes + 1) : call.arguments;
  if (text === undefined) return recorded("its arguments could not be masked, and were left out");

  let needsConverter = false;
  const verdict = checkArguments(tool, { tool: name, version, wire }, text, limits, (error) => {
    needsConverter = error instanceof NoConverter;
  });
  if (needsConverter)
    return recorded(`its arguments fit version ${version}, and going on takes a \`convert\` function`);
  if ("error" in verdict) return verdictOf(verdict);
  if (call.decidedBy === "arguments" || !call.error || !stillApplies(call.error.code, tool)) return {};
  if (call.error.declared && !tool.policy.errors.some(({ code }) => code === call.error?.code))
    return verdictOf(EXECUTION_FAILED);
  return recorded("its arguments pass, and the rest came of the application or the ledger");
}

/** False for a refusal that the contract no longer gives any ground for. */
function stillApplies(code: string, { needsSources, policy }: LoadedTool): boolean {
  if (code === "UNKNOWN_REFERENCE") return needsSources;
  if (code === "PREREQUISITE_MISSING") return policy.dependsOn.some(({ required }) => required);
  return code !== "PREREQUISITE_FAILED" || policy.dependsOn.length > 0;
}
