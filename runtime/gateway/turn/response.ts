import { assemble, isStream } from "../../providers/assemble.js";
import { namesIn, withNamesResolved } from "../../providers/names.js";
import type { Reading } from "../../providers/protocol.js";
import { protocolFor } from "../../providers/protocols.js";
import { takesErrorFlag } from "../../providers/request.js";
import type { ModelProvider, ProviderStream } from "../../providers/types.js";
import type { HandleOptions, Turn } from "../api/index.js";
import { argumentText, lazily, salted } from "../state/call.js";
import type { Session } from "../state/session.js";
import type { Dispatcher } from "./dispatcher.js";
import { checkTurn } from "./turn.js";

/** `task.handle`: a provider's response or stream to its calls, and their results to that provider's messages. */
export async function handleResponse(
  dispatcher: Dispatcher,
  provider: ModelProvider,
  given: unknown,
  options: HandleOptions,
  extraTools: readonly unknown[],
): Promise<Turn> {
  const { session } = dispatcher;
  const { services, signal } = session;
  const protocol = protocolFor(provider);
  const onText =
    options.onText &&
    ((text: string): void => services.listeners.notify("onText", () => options.onText?.(text)));
  const streamed = isStream(given);
  const reading = protocol.read(
    streamed ? await assemble(provider, given as ProviderStream<ModelProvider>, { onText, signal }) : given,
  );
  const text = onText && !streamed ? reading.text() : "";
  if (text) onText?.(text);

  const { id: responseId, time: responseTime, model, ending, response } = reading;
  const id = lazily(() => turnIdOf(session, reading));
  const named = withNamesResolved(reading.calls, session.offers.byName, namesIn(extraTools));
  const received = {
    id,
    responseId,
    responseTime,
    model,
    ending,
    calls: named,
    awaitsClient: reading.awaitsClient,
    text: reading.text,
    signal,
    onCall: options.onCall,
    onProgress: options.onProgress,
  };
  const { next, stop, prompt, calls } = await services.during(async () =>
    (await checkTurn(dispatcher, received)).run(),
  );

  const flagsErrors = takesErrorFlag(provider, session.offers.listed);
  const results = calls.map(({ result, state, attachments }) => ({
    text: result,
    isError: flagsErrors && state !== "succeeded",
    attachments,
    model: model ?? session.eventBase.model,
  }));
  const messages = next === "approval" ? [] : reading.messages(results, named);
  if (prompt && messages.length === 0 && protocol.emptyTurn) messages.push(protocol.emptyTurn());
  if (prompt) messages.push(protocol.userMessage(prompt));
  return stop ? { next, messages, calls, response, stop } : { next, messages, calls, response };
}

/** The response's id alone will not do: some providers have none, and some servers always give the same. */
function turnIdOf(session: Session, { id, time, calls, ending, response }: Reading): string {
  const textOf = (raw: unknown): string =>
    typeof raw === "string" ? raw : argumentText(raw, session.services.limits);
  const content =
    calls.length > 0
      ? calls.flatMap((call) => [call.id, call.name, textOf(call.arguments)])
      : textOf(response);
  const untimed = salted(session, id, ending, content);
  return time === undefined ? untimed : `${untimed}@${time}`;
}
