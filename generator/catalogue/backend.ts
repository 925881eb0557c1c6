// An address, a command line, a header or a fixed value can hold a credential that nothing marks as one.
// So none of them reaches the page.
import type { Binding } from "../../runtime/core/backend.js";
import type { Json } from "../../runtime/core/json.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { type BackendSettings, isHttp } from "../config/backends.js";
import type { Contract, ToolContracts } from "../ir/contract.js";
import type { BackendEntry } from "./model.js";

/** A value in a request's query, unless it is just a `{field}`. */
const FIXED_IN_QUERY = /(?<=\?(?:.*&)?[^=&]*=)(?!\{[^{}]*\}(?:&|$))[^&]+/g;

export function backendOf(
  { name, request, tool }: Binding,
  settings: BackendSettings | undefined,
): BackendEntry {
  return { name, kind: settings && kindOf(settings), request: request?.replace(FIXED_IN_QUERY, "…"), tool };
}

function kindOf(settings: BackendSettings): string {
  if (isHttp(settings)) return "HTTP API";
  return "command" in settings ? "MCP server over stdio" : "MCP server over HTTP";
}

/** Hides the fixed values of bindings from a comparison, which quotes what differs. Equal values stay equal. */
export class FixedValues {
  readonly #numbers = new Map<string, number>();

  hideIn(tool: ToolContracts): ToolContracts {
    return { ...tool, versions: tool.versions.map((contract) => this.#hideInContract(contract)) };
  }

  #hideInContract(contract: Contract): Contract {
    if (!contract.policy.backend) return contract;
    const backend = structuredClone(contract.policy.backend);
    backend.request &&= backend.request.replace(FIXED_IN_QUERY, (value) => this.#standIn(value));
    for (const field of Object.values(backend.fields ?? {}))
      if (field.value !== undefined) field.value = this.#standIn(field.value);
    const isSame = JSON.stringify(backend) === JSON.stringify(contract.policy.backend);
    return isSame ? contract : { ...contract, policy: { ...contract.policy, backend } };
  }

  #standIn(value: Json): string {
    const text = canonicalJson(value);
    if (!this.#numbers.has(text)) this.#numbers.set(text, this.#numbers.size + 1);
    return `(hidden ${this.#numbers.get(text)})`;
  }
}
