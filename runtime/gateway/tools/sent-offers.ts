import { updated } from "../../core/json.js";
import type { Provider, RequestRules, WireTool } from "../../core/wire.js";
import { strictOff } from "../../values/strict-quota.js";
import type { TaskOptions } from "../api/index.js";
import type { Catalogue } from "./catalogue.js";
import type { Offers } from "./offers.js";

const refreshed = new WeakMap<Offers, Offers>();

/**
 * Pinned offers as this opening of a task sends them. Strict mode and the rules for requests say nothing of what
 * arguments mean, so they are not held to the pins: a conversation whose request was refused can go on.
 */
export async function offersToSend(
  pinned: Offers,
  catalogue: Catalogue,
  { provider, strict = true }: Pick<TaskOptions, "provider" | "strict">,
): Promise<Offers> {
  if (!provider) return pinned;
  const offers = refreshed.get(pinned) ?? withRules(pinned, await currentRules(pinned, catalogue, provider));
  refreshed.set(pinned, offers);
  if (strict) return offers;
  return changeWires(offers, (wire) => ({ strict: strictOff(provider, wire.strict !== undefined) }));
}

/** Every tool carries the rules, so one is loaded. If that fails, its calls will report why. */
async function currentRules(
  { listed }: Offers,
  { tools }: Catalogue,
  provider: Provider,
): Promise<RequestRules | undefined> {
  const name = listed.find(({ tool }) => tools.has(tool))?.tool;
  const loaded =
    name === undefined
      ? undefined
      : await tools
          .get(name)
          ?.load()
          .catch(() => undefined);
  return loaded?.definition.versions.at(-1)?.wire[provider]?.request;
}

function withRules(offers: Offers, request: RequestRules | undefined): Offers {
  const isCurrent = JSON.stringify(request) === JSON.stringify(offers.listed[0]?.wire.request);
  return !request || isCurrent ? offers : changeWires(offers, () => ({ request }));
}

function changeWires(offers: Offers, changesTo: (wire: WireTool) => Partial<WireTool>): Offers {
  const listed = offers.listed.map((tool) => ({
    ...tool,
    wire: updated(tool.wire, changesTo(tool.wire)) as WireTool,
  }));
  return { ...offers, listed };
}
