import { taskKeys } from "../../ledger/keys.js";
import { SWITCHES_KEY } from "../../ledger/switches.js";
import type { TaskOptions } from "../api/index.js";
import { checkTaskOptions } from "../api/options.js";
import { withDefaults } from "../api/settings.js";
import { neededChoices, offerChoices, readChoices, requireChoices } from "../tools/choices.js";
import { loadFingerprint } from "./fingerprint.js";
import { pinChoices } from "./pin-choices.js";
import { taskPolicy } from "./policy.js";
import type { Services } from "./services.js";
import type { Session } from "./session.js";

/** Opens or resumes a task, pinning it to the tools that it is shown. */
export async function openSession(services: Services, options: TaskOptions): Promise<Session> {
  const subset = checkTaskOptions(options, services.catalogue.tools);
  const { conversation: conversationId, id: taskId, principal, provider } = options;
  const keys = taskKeys(principal.id, conversationId, taskId);
  const tools = subset && [...new Set(subset)].sort();
  const budget =
    options.budget === undefined ? services.budget : withDefaults("budget", services.budget, options.budget);
  const given = readChoices(services.catalogue, options.choices);
  const {
    conversation,
    task,
    offers: pinned,
    now,
  } = await services.pins.open(
    keys,
    { provider, tools, newTools: options.newTools === true },
    options.restart,
  );
  const needed = neededChoices(services.catalogue, pinned.byTool);
  const choices = needed.length > 0 ? await pinChoices(services, keys, needed, given) : undefined;
  if (choices && !services.isScenario) requireChoices(needed, choices);
  const offers = choices ? offerChoices(pinned, choices) : pinned;
  const trace = typeof options.trace === "string" ? { id: options.trace } : options.trace;
  return {
    services,
    policy: taskPolicy(services.limits),
    conversationId,
    taskId,
    principal,
    context: options.context,
    provider,
    signal: options.signal,
    toolPolicy: options.policy ?? "auto",
    known: options.known,
    budget,
    opening: { at: now, task },
    eventBase: {
      traceId: trace?.id,
      conversationId,
      taskId,
      principal: await loadFingerprint(services, principal.id),
      provider,
      model: trace?.model,
      promptVersion: trace?.promptVersion,
    },
    offers,
    keys,
    commonKeys: [keys.task, keys.conversation, SWITCHES_KEY],
    conversation,
    task,
    repeatedTurns: 0,
  };
}
