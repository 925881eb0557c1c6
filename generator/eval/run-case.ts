import { getOwn, isObject, type Json } from "../../runtime/core/json.js";
import type { Fields } from "../../runtime/providers/fields.js";
import type { Case } from "./case-format.js";
import { Unanswered } from "./connection.js";
import { Conversation } from "./conversation.js";
import { ENDPOINTS, type Prompt, type Tokens, tokensOf } from "./endpoints.js";
import { type Subject, stepsOf } from "./subject.js";

/** What a model made of a case, once. */
export interface Run {
  /** The tool that it chose. Absent: it answered in words, or `stopped`. */
  got?: string;
  /** The arguments as an executor would have got them. Absent if the gateway passed none. */
  input?: Json;
  /** Why it ended with neither a call nor an answer: the gateway's stop code, or `EMPTY_ANSWER`. */
  stopped?: string;
  rightTool: boolean;
  passed: boolean;
  /** Whether it tried any call, those on the way too. */
  called: boolean;
  /** The code of each refusal that it was told of, in order. */
  refusals: string[];
  /** After a refusal, it made its choice in a turn whose calls all passed. */
  repaired: boolean;
  tokens: Tokens;
}

/** A run, or why the provider left it unfinished. */
export type Outcome = Run | { unanswered: string };

export type Ask = (prompt: Omit<Prompt, "model">) => Promise<Fields>;

type ChosenCall = Pick<Run, "got" | "input">;

export async function runCase(subject: Subject, one: Case, ask: Ask): Promise<Outcome> {
  const conversation = await Conversation.open(subject, one);
  const steps = stepsOf(one, subject.contracts);
  const run = { called: false, refusals: [] as string[], tokens: { input: 0, output: 0 } };
  let chosen: ChosenCall[] = [];
  for (;;) {
    const { messages, request } = conversation;
    const response = await ask({ system: one.system, messages, request }).catch((error) => {
      if (error instanceof Unanswered) return error;
      throw error;
    });
    if (response instanceof Unanswered) return { unanswered: response.message };
    const tokens = tokensOf(ENDPOINTS[subject.provider], response);
    run.tokens.input += tokens.input;
    run.tokens.output += tokens.output;

    const { next, calls, stop, text, messages: added } = await conversation.handle(response);
    // Running out of turns is no fault of the last call.
    const refused = calls
      .flatMap(({ state, error }) => (state === "rejected" && error ? error.code : []))
      .filter((code) => code !== "TASK_STOPPED");
    // With no call, the gateway goes on only to answer a broken one, or to let the provider finish its turn.
    const isReminder = calls.length === 0 && next === "continue" && added.some(isFromUser);
    if (isReminder) refused.push("MALFORMED_CALL");
    run.called ||= calls.length > 0 || isReminder;
    const wasRefused = run.refusals.length > 0;
    run.refusals.push(...refused);

    // A turn whose calls were all refused has done nothing, so it counts only if the model gets no further.
    const judged = calls.filter(({ tool }) => !steps.has(tool));
    if (judged.length > 0)
      chosen = judged.map((call) => ({ got: call.tool, input: conversation.inputOf(call) }));
    const hasChosen = judged.some(({ state }) => state !== "rejected");
    if (!hasChosen && next === "continue") continue;
    const stopped = chosen.length === 0 && (stop?.code ?? (text.trim() === "" && "EMPTY_ANSWER"));
    return {
      ...(stopped ? { stopped, rightTool: false, passed: false } : judge(one, chosen)),
      ...run,
      repaired: wasRefused && refused.length === 0 && hasChosen,
    };
  }
}

function isFromUser({ role, type }: Fields): boolean {
  return role === "user" || type === "user_input";
}

/** Every call must be an acceptable one: a right call does not make up for a wrong one beside it. */
function judge({ expect }: Case, choices: ChosenCall[]): Pick<Run, "got" | "input" | "rightTool" | "passed"> {
  const fitting = ({ got }: ChosenCall): Case["expect"] => expect.filter(({ tool }) => tool === got);
  if (choices.length === 0) {
    const rightTool = fitting({}).length > 0;
    return { rightTool, passed: rightTool };
  }
  const wrongTool = choices.find((choice) => fitting(choice).length === 0);
  const wrongInput = choices.find(
    (choice) =>
      choice.input === undefined ||
      !fitting(choice).some(({ input }) => input === undefined || matches(input, choice.input)),
  );
  return { ...(wrongTool ?? wrongInput ?? choices[0]), rightTool: !wrongTool, passed: !wrongInput };
}

/** A mapping may have further keys, and a list no further items. */
function matches(expected: Json, given: Json | undefined): boolean {
  if (Array.isArray(expected))
    return (
      Array.isArray(given) &&
      given.length === expected.length &&
      expected.every((item, index) => matches(item, given[index]))
    );
  if (!isObject(expected)) return expected === (given ?? null);
  return (
    isObject(given) && Object.entries(expected).every(([key, part]) => matches(part, getOwn(given, key)))
  );
}
