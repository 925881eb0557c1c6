import type { ToolCall } from "../gateway/api/index.js";
import type { CheckedTurn } from "../gateway/host.js";
import { noteOf, type Pause } from "./notes.js";
import { isClientCall, type Part, partOf } from "./response.js";
import type { CallPart, NotePart } from "./types.js";

/**
 * The gateway's calls in one response. The SDK executes every call that it is given and does not ask about, so a
 * call that must wait for an approval is kept from it, and given to it in a later step that asks no model.
 */
export class Round {
  readonly turn: CheckedTurn;
  /** By id. */
  readonly calls: ReadonlyMap<string, CallPart>;
  /** False after a response that ended badly. */
  readonly mayRun: boolean;
  readonly #order: string[];
  #waiting: readonly string[] = [];
  #held: readonly string[] = [];

  constructor(turn: CheckedTurn, calls: readonly CallPart[], order: string[], mayRun: boolean) {
    this.turn = turn;
    this.calls = new Map(calls.map((call) => [call.toolCallId, call]));
    this.mayRun = mayRun;
    this.#order = order;
  }

  static resumed(
    turn: CheckedTurn,
    calls: readonly ToolCall[],
    waiting: readonly string[],
    pause: Pause,
  ): Round {
    const round = new Round(
      turn,
      calls.map((call) => partFor(call, pause)),
      pause.order,
      true,
    );
    round.#held = calls.map(({ id }) => id).filter((id) => !waiting.includes(id));
    return round;
  }

  get holdsCalls(): boolean {
    return this.#held.length > 0;
  }

  needsApproval(id: string): boolean {
    return this.#waiting.includes(id);
  }

  /** Of these parts, those that the SDK may have now. */
  async release<P extends Part>(parts: readonly P[]): Promise<(P | NotePart)[]> {
    const { waiting, held, ticket } = await this.turn.plan({ approvedRunFirst: true });
    this.#waiting = waiting.map(({ id }) => id);
    this.#held = held;
    if (!ticket) return [...parts];
    const calls = [...this.#waiting, ...held].map((toolCallId) => ({
      toolCallId,
      providerMetadata: this.calls.get(toolCallId)?.providerMetadata,
    }));
    const isHeld = (part: Part): boolean =>
      isClientCall(part) ? held.includes(part.toolCallId) : isInput(part) && held.includes(part.id);
    const released: (P | NotePart)[] = parts.filter((part) => !isHeld(part));
    const pause = noteOf("pause", { ticket, order: this.#order, calls });
    return released.toSpliced(released.findIndex(isClientCall), 0, pause);
  }

  releaseHeld(): Promise<(CallPart | NotePart)[]> {
    return this.release([...this.calls.values()].filter(({ toolCallId }) => this.#held.includes(toolCallId)));
  }
}

export function isInput(part: Part): part is Extract<Part, { type: `tool-input-${string}` }> {
  return part.type.startsWith("tool-input-");
}

export function partFor(call: ToolCall, { calls }: Pause): CallPart {
  const { providerMetadata } = calls.find(({ toolCallId }) => toolCallId === call.id) ?? {};
  return { ...partOf(call), ...(providerMetadata && { providerMetadata }) };
}
