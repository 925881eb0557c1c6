import { getOwn, isObject, type JsonObject, type Place } from "../../runtime/core/json.js";
import type { Provider } from "../../runtime/core/wire.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, onKey, placeIn } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";

const IN_INPUT = "Write the schema as the contract's `input`.";
const ONE_LEVEL_UP = "Write its keys directly under the provider's name.";

/** What toolc writes into some provider's entry. Replaced, it would not be what calls are checked against. */
const OWN_KEYS: Record<string, string> = {
  name: "Change the contract's `name`.",
  description: "Change the contract's `purpose`.",
  type: "Leave it out. A tool that the provider runs itself goes in a task's `extraTools`.",
  parameters: IN_INPUT,
  parametersJsonSchema: IN_INPUT,
  input_schema: IN_INPUT,
  inputSchema: IN_INPUT,
  outputSchema: "Write the schema as the contract's `output`.",
  annotations: "Write them as the contract's `annotations`, where they are checked against its class.",
  input_examples: "Write them as the contract's `examples`.",
  defer_loading: "Write `defer: true` in the contract, which also adds the search tool.",
  toolSpec: ONE_LEVEL_UP,
  functionDeclarations: ONE_LEVEL_UP,
};

/** `strict` is taken out of the options, since it counts against the provider's limits. */
export function optionsFor(
  { providerOptions }: Contract,
  provider: Provider,
): { strict?: boolean; options?: JsonObject } {
  const { strict, ...options } = providerOptions?.[provider] ?? {};
  return {
    ...(typeof strict === "boolean" && { strict }),
    ...(Object.keys(options).length > 0 && { options }),
  };
}

export function checkProviderOptions({ file, defer, providerOptions = {} }: Contract): Finding[] {
  const findings: Finding[] = [];
  const refuse = (at: Place, why: string, remedy: string): void => {
    const place = ["providerOptions", ...at];
    findings.push(
      onKey(error("invalid-value", placeIn(file, ...place), `\`${place.join(".")}\` ${why}.`, remedy)),
    );
  };
  const refuseOwn = (options: JsonObject, at: Place, remedies: Record<string, string>): void => {
    for (const key of Object.keys(options)) {
      const remedy = getOwn(remedies, key);
      if (remedy) refuse([...at, key], "would replace what toolc makes from the contract", remedy);
    }
  };
  for (const [provider, options] of Object.entries(providerOptions)) {
    refuseOwn(options, [provider], OWN_KEYS);
    // Chat's entry holds the name and the schema one level down.
    const inner = options.function;
    if (isObject(inner))
      refuseOwn(inner, [provider, "function"], {
        ...OWN_KEYS,
        strict: "Write it directly under the provider's name.",
      });
    else if (inner !== undefined)
      refuse([provider, "function"], "must be a mapping", "Give the keys to add to it.");
    if ("strict" in options && typeof options.strict !== "boolean")
      refuse([provider, "strict"], "must be true or false", "Leave it out for the provider's default.");
  }
  if (defer && providerOptions.anthropic?.cache_control) {
    refuse(
      ["anthropic", "cache_control"],
      "is refused by Anthropic on a deferred tool",
      "Move it to a tool without `defer`.",
    );
  }
  return findings;
}
