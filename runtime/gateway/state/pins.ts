import { randomUUID } from "node:crypto";
import type { Provider, WireTool } from "../../core/wire.js";
import { digest, type TaskKeys } from "../../ledger/keys.js";
import type { Ledger } from "../../ledger/ledger.js";
import type {
  Bodies,
  ConversationRecord,
  Pinned,
  PinsRecord,
  ShownRecord,
  ShownTool,
  TaskRecord,
} from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import { type Catalogue, newestOf } from "../tools/catalogue.js";
import { type Offer, type Offers, shownAs, toOffers } from "../tools/offers.js";
import { restarted } from "./budget.js";

const MAX_CHOICES = 64;
const MAX_CACHED = 256;
const DAY_MS = 24 * 60 * 60_000;

/** What a task asks to be shown. `tools` is sorted; absent, it means all of them. */
export interface Choice {
  provider: Provider | undefined;
  tools: readonly string[] | undefined;
  /** Tools that the conversation has not been shown are added to those that it has. */
  newTools: boolean;
}

/** The keys of shared records from which pins are worked out. Later `pins` win. */
interface Basis {
  pins: (string | undefined)[];
  shown: string | undefined;
  /** Only a new task may move the pins of retired versions. */
  move: boolean;
}

interface Resolution {
  pins: string;
  /** For the task. */
  shown: string | undefined;
  /** For the conversation: also holds tools that this process lacks, and is absent if some are missing. */
  lasting: string | undefined;
  offers: Offers;
}

export function newConversation(now: number): ConversationRecord {
  return { pins: "", shown: [], salt: randomUUID(), usedAt: now, succeeded: [], open: [] };
}

/** Opens tasks, pinning each conversation and task to what it is first shown. */
export class Pins {
  readonly #ledger: Ledger;
  readonly #catalogue: Catalogue;
  /** Shared records never change, so a resolution holds for the life of the process. */
  readonly #resolutions = new Map<string, Promise<Resolution>>();

  constructor(ledger: Ledger, catalogue: Catalogue) {
    this.#ledger = ledger;
    this.#catalogue = catalogue;
  }

  /** The pins are durable before this returns: a response may be handled by another process, after a deploy. */
  open(
    keys: TaskKeys,
    choice: Choice,
    restart: string | undefined,
  ): Promise<{ conversation: ConversationRecord; task: TaskRecord; offers: Offers; now: number }> {
    const firstNames = choice.tools?.map((tool) => this.#catalogue.firstName(tool)).sort();
    const name = firstNames ? digest(choice.provider, firstNames) : (choice.provider ?? "");
    const shownIn = (pinned: Pinned | undefined): string | undefined =>
      pinned?.shown.find(([key]) => key === name)?.[1];
    const transaction = new Transaction(this.#ledger);
    return transaction.run([keys.conversation, keys.task], async () => {
      const { now } = transaction;
      const oldConversation = transaction.get("conversation", keys.conversation);
      const oldTask = transaction.get("task", keys.task);
      const basis = {
        pins: [oldConversation?.pins || undefined],
        shown: shownIn(oldConversation),
        move: !oldTask,
      };
      const common = await this.#resolve(name, choice, basis);
      if (oldConversation && oldTask?.pruned)
        return { conversation: oldConversation, task: oldTask, offers: common.offers, now };
      const own = oldTask
        ? await this.#resolve(name, choice, {
            pins: [common.pins, oldTask.pins],
            shown: shownIn(oldTask) ?? common.shown,
            move: false,
          })
        : common;

      let conversation = oldConversation ?? newConversation(now);
      if (now - conversation.usedAt > DAY_MS) conversation = { ...conversation, usedAt: now };
      conversation = withPins(conversation, common.pins, name, common.lasting);
      const task = restarted(
        withPins(oldTask ?? { pins: "", shown: [], startedAt: now }, own.pins, name, own.shown),
        restart,
      );
      if (conversation !== oldConversation) transaction.putConversation(keys, conversation);
      if (task !== oldTask) transaction.put("task", keys.task, keys.owner, task);
      return { conversation, task, offers: own.offers, now };
    });
  }

  #resolve(name: string, choice: Choice, basis: Basis): Promise<Resolution> {
    const key = `${name} ${basis.pins} ${basis.shown} ${basis.move} ${choice.newTools}`;
    let resolution = this.#resolutions.get(key);
    if (!resolution) {
      if (this.#resolutions.size >= MAX_CACHED) this.#resolutions.clear();
      resolution = this.#workOut(choice, basis);
      resolution.catch(() => this.#resolutions.delete(key));
      this.#resolutions.set(key, resolution);
    }
    return resolution;
  }

  async #workOut({ provider, tools: subset, newTools }: Choice, basis: Basis): Promise<Resolution> {
    const catalogue = this.#catalogue;
    const { tools } = catalogue;
    const transaction = new Transaction(this.#ledger);
    const pinKeys = basis.pins.filter((key) => key !== undefined);
    await transaction.load([...new Set(basis.shown ? [...pinKeys, basis.shown] : pinKeys)]);
    const stored = pinKeys.flatMap((key) => (sharedIn(transaction, key) as PinsRecord).versions);
    const versions = new Map(stored.map(([tool, version]) => [catalogue.currentName(tool), version]));
    const before = (basis.shown ? await loadShown(transaction, basis.shown) : undefined)?.map((shown) => ({
      ...shown,
      tool: catalogue.currentName(shown.tool),
    }));

    const wanted = subset ?? [...tools.keys(), ...(provider ? [] : versions.keys())];
    // New tools go last, so that a provider's cache of the others may still serve.
    const names = [
      ...new Set([...(before ?? []).map(({ tool }) => tool), ...(!before || newTools ? wanted : [])]),
    ];
    for (const name of names) {
      const tool = tools.get(name);
      const pinned = versions.get(name);
      if (!tool) continue;
      const retired = pinned !== undefined && pinned < newestOf(tool) && !tool.versions.includes(pinned);
      if (pinned === undefined || (retired && basis.move)) versions.set(name, newestOf(tool));
    }

    let offers: Offer[] = names.map((tool) => ({ tool, version: versions.get(tool) as number }));
    const records = new Map<string, Bodies["shared"]>();
    const share = (body: Bodies["shared"]): string => {
      const key = `shared:${digest(JSON.stringify(body))}`;
      records.set(key, body);
      return key;
    };
    const shareList = (list: readonly ShownTool[]): string =>
      share({ tools: list.map((one) => share({ ...one, tool: catalogue.firstName(one.tool) })) });
    const pinned = Array.from(versions, ([tool, version]) => [catalogue.firstName(tool), version] as const);
    const pins = share({ versions: pinned.sort(([a], [b]) => (a < b ? -1 : 1)) });
    let shown: string | undefined;
    let lasting: string | undefined;
    let listed: readonly ShownTool[] = [];
    if (provider) {
      const all = await Promise.all(
        offers.map((offer, index) => this.#withWire(offer, provider, before?.[index])),
      );
      const showable = all.filter((offer) => offer !== undefined);
      listed = basis.move ? showable.filter(({ tool }) => tools.has(tool)) : showable;
      shown = shareList(listed);
      if (showable.length === all.length)
        lasting = listed.length === all.length ? shown : shareList(showable);
      offers = listed.map((offer) => ({ ...offer }));
      await Promise.all(
        listed.map(({ tool, wire }) => encodesByValidator(wire) && this.#catalogue.load(tool)),
      );
    }

    // A list is committed with its tools, so where it exists they need not be looked for.
    const lists = [pins, shown, lasting].filter((key) => key !== undefined);
    await transaction.run([...new Set(lists)], async () => {
      if (lists.every((key) => transaction.get("shared", key))) return;
      await transaction.load([...records.keys()]);
      for (const [key, body] of records)
        if (!transaction.get("shared", key)) transaction.put("shared", key, "", body);
    });
    return { pins, shown, lasting, offers: toOffers(catalogue, offers, listed) };
  }

  /** Undefined for a version that was never shown this way and that this process does not have. */
  async #withWire(
    { tool, version }: Offer,
    provider: Provider,
    before: ShownTool | undefined,
  ): Promise<ShownTool | undefined> {
    if (before?.version === version) return before;
    const loaded = await this.#catalogue.tools.get(tool)?.load();
    const contract = loaded?.definition.versions.find((candidate) => candidate.version === version);
    if (!loaded || !contract) return undefined;
    return shownAs(provider, loaded.definition, contract);
  }
}

/** `encodeCall` is synchronous, so the few tools whose unions it cannot encode by type are loaded up front. */
function encodesByValidator({ codec }: WireTool): boolean {
  return codec !== undefined && /"when":\d/.test(JSON.stringify(codec));
}

async function loadShown(transaction: Transaction, key: string): Promise<ShownTool[]> {
  const { tools } = sharedIn(transaction, key) as ShownRecord;
  await transaction.load(tools.filter((entry) => typeof entry === "string"));
  return tools.map((entry) =>
    typeof entry === "string" ? (sharedIn(transaction, entry) as ShownTool) : entry,
  );
}

function sharedIn(transaction: Transaction, key: string): Bodies["shared"] {
  const body = transaction.get("shared", key);
  if (!body)
    throw new Error(`The ledger has lost the record ${key}, which holds a conversation's tool versions.`);
  return body;
}

function withPins<Record extends Pinned>(
  record: Record,
  pins: string,
  choice: string,
  shown: string | undefined,
): Record {
  if (shown === undefined || record.shown.some(([name, key]) => name === choice && key === shown)) {
    return record.pins === pins ? record : { ...record, pins };
  }
  const others = record.shown.filter(([name]) => name !== choice).slice(1 - MAX_CHOICES);
  return { ...record, pins, shown: [...others, [choice, shown]] };
}
