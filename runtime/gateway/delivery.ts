import type { ReadArguments } from "../arguments/form.js";
import { writeOutput } from "../arguments/output.js";
import type { Json } from "../core/json.js";
import { callIdIn, digest } from "../ledger/keys.js";
import type { CallRecord } from "../ledger/records.js";
import { Transaction } from "../ledger/transaction.js";
import { canonicalJson } from "../values/canonical.js";
import { parseJson } from "../values/parse-json.js";
import type { Answer } from "./answers.js";
import type { LoadedTool } from "./catalogue.js";
import type { CallEvent } from "./events.js";
import type { Failure } from "./failures.js";
import type { Offer } from "./pins.js";
import type { Session } from "./session.js";
import type { Limits } from "./settings.js";
import type { ToolSpan } from "./spans.js";
import type { CallResult, ErrorOrigin, ToolCall } from "./types.js";

/** The calls of one response, or calls to `task.call` that overlap. */
export class TurnState {
  /** A write is waiting for approval. */
  held = false;
  /** A write's outcome is unknown. */
  uncertain = false;
  /** What later writes get once one could not be judged: they would be out of order when the turn is redelivered. */
  interrupted: Failure | undefined;
  /** The lanes of whose earlier success this turn brings the news, which the model has yet to read. */
  alreadyDone: readonly string[] | undefined;
  /** The time spent on checking its arguments, during which the process does nothing else. */
  checkingMs = 0;
  /** For each tool called so far, whether all its calls succeeded. */
  readonly outcomes = new Map<string, boolean>();
  /** In call order, and kept only where failed turns are saved. */
  readonly unsaved: Delivery[] = [];
  readonly responseId: string | undefined;
  readonly model: string | undefined;
  #id: string | (() => string);

  constructor(id: string | (() => string), responseId?: string, model?: string) {
    this.#id = id;
    this.responseId = responseId;
    this.model = model;
  }

  get id(): string {
    if (typeof this.#id !== "string") this.#id = this.#id();
    return this.#id;
  }
}

/** A call that has passed the checks which need nothing but the call itself. */
export interface Checked {
  tool: LoadedTool;
  offer: Offer;
  read: ReadArguments;
  /** In the newest version's shape. */
  input: Json;
}

/** One call on its way through the gateway. Digests are worked out only if something needs them. */
export class Delivery {
  readonly session: Session;
  readonly turn: TurnState;
  readonly call: ToolCall;
  readonly offer: Offer | undefined;
  readonly transaction: Transaction;
  /** Called exactly once. */
  readonly onAnswer: (result: CallResult, event: CallEvent | undefined) => void;
  readonly #position: number;
  tool: LoadedTool | undefined;
  /** Why it cannot run, whatever its arguments. */
  fault: Failure | undefined;
  checked: Checked | undefined;
  answer: Answer | undefined;
  span: ToolSpan | undefined;
  described: Pick<CallEvent, "arguments" | "converted" | "fingerprint"> | undefined;
  /** Of a write that waits for others in its conversation. */
  lane: string | undefined;
  /** A read that has a record, since a person approved it. */
  approvedRead = false;
  retries = 0;
  timeoutStage: CallEvent["timeoutStage"];
  #id: string | undefined;
  #request: string | undefined;

  constructor(
    session: Session,
    turn: TurnState,
    call: ToolCall,
    position: number,
    onAnswer: Delivery["onAnswer"],
  ) {
    this.onAnswer = onAnswer;
    this.session = session;
    this.turn = turn;
    this.call = call;
    this.#position = position;
    this.offer = session.offers.byName.get(call.name);
    this.tool = this.offer && session.services.catalogue.loaded(this.offer.tool);
    if (session.services.replays) turn.unsaved.push(this);
    const opening = this.tool?.writes === false ? session.standalone?.opening : undefined;
    this.transaction = opening ?? new Transaction(session.services.ledger);
  }

  /** Whether anybody will read its event. */
  get observed(): boolean {
    return this.span !== undefined || this.session.services.wantsEvents;
  }

  /** The same for a redelivery, in any process and after any deploy. */
  get id(): string {
    const { responseId } = this.turn;
    this.#id ??= deliveryId(this.session, this.call, responseId ? [responseId, this.#position] : undefined);
    return this.#id;
  }

  /** The same for every call that asks this tool for the same thing. Only for a checked call. */
  get request(): string {
    const { tool, offer, read } = this.checked as Checked;
    this.#request ??= this.salted(tool.name, offer.version, canonicalJson(read.input));
    return this.#request;
  }

  salted(...parts: readonly (Json | undefined)[]): string {
    return digest(this.session.conversation.salt, ...parts);
  }

  /** The start of its record in the ledger. */
  newRecord(): Omit<CallRecord, "state"> {
    const { session, offer } = this;
    return {
      id: this.id,
      principal: session.principal.id,
      conversation: session.conversationId,
      task: session.taskId,
      callId: this.call.id,
      tool: (offer as Offer).tool,
      version: (offer as Offer).version,
      createdAt: this.transaction.now,
    };
  }

  report(error: unknown, stage: ErrorOrigin["stage"]): void {
    const { services, conversationId, taskId } = this.session;
    services.report(error, { stage, tool: this.offer?.tool, conversationId, taskId, callId: this.call.id });
  }
}

/** Only the holder of the ledger can work it out. `place` stands in for the call's own id. */
export function deliveryId(
  session: Session,
  call: ToolCall,
  place?: [response: string, position: number],
): string {
  const text = argumentText(call.arguments, session.services.limits);
  const digested = digest(session.conversation.salt, session.taskId, place ?? call.id, call.name, text);
  return callIdIn(session.home.conversation, digested);
}

/** Unchecked arguments as text to hash. Spacing and key order do not count: storing a response may change them. */
export function argumentText(raw: unknown, { argumentBytes, argumentDepth }: Limits): string {
  if (raw === undefined || raw === "") return "{}";
  if (typeof raw === "string") {
    const parsed = raw.length > argumentBytes ? undefined : parseJson(raw, argumentDepth);
    return parsed && !parsed.fault ? canonicalJson(parsed.value) : raw;
  }
  const copy = writeOutput(undefined, raw, argumentBytes);
  return "failure" in copy ? "" : canonicalJson(copy.output);
}
