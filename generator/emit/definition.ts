import { hash } from "node:crypto";
import type { Scope } from "../../runtime/core/contract.js";
import type { ToolVersion } from "../../runtime/core/tool.js";
import type { Provider, WireTool } from "../../runtime/core/wire.js";
import type { Contract } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import type { IrVersion } from "./emitter.js";
import { Code, literal } from "./literal.js";
import { namesOf } from "./names.js";

interface Constant {
  name: string;
  type: string;
  value: string;
}

/** The parts of a `WireTool` that providers and versions often have in common. */
const SHARED_PARTS = [
  { key: "description", label: "Description", type: "string" },
  { key: "schema", label: "Schema", type: "toolc.JsonObject" },
  { key: "codec", label: "Codec", type: "toolc.Codec" },
  { key: "examples", label: "Examples", type: "toolc.JsonObject[]" },
  { key: "outputSchema", label: "OutputSchema", type: "toolc.JsonObject" },
] as const;

const HASH_LENGTH = 8;

/** The same for every constant, so that equal values give equal text. */
const USUAL_DECLARATION_WIDTH = 44;

/** A tool's `ToolDefinition` as an expression, and the constants that it refers to. */
export function printDefinition(
  newest: Contract,
  versions: IrVersion[],
  loadValidators: string,
): { constants: Constant[]; definition: string } {
  const constants = new Map<string, Constant>();
  // Providers with the same rules have the very same parts.
  const contents = new Map<unknown, string>();

  /** Each distinct part is written once, and named after the first provider that uses it. */
  const shareParts = (provider: Provider, version: number, wire: WireTool): object => {
    const shared: Record<string, unknown> = { ...wire };
    for (const { key, label, type } of SHARED_PARTS) {
      const part = wire[key];
      if (part === undefined) continue;
      const content = contents.get(part) ?? type + JSON.stringify(part);
      contents.set(part, content);
      const constant = constants.get(content) ?? {
        name: `${namesOf(provider).variable}${label}V${version}`,
        type,
        value: literal(part, "", USUAL_DECLARATION_WIDTH),
      };
      constants.set(content, constant);
      shared[key] = new Code(constant.name);
    }
    return shared;
  };

  const definition = literal({
    name: newest.name,
    policy: newest.policy,
    versions: versions.map((lowered) => ({
      ...toolVersionOf(lowered, newest),
      wire: Object.fromEntries(
        Object.entries(lowered.wire).map(([provider, tool]) => [
          provider,
          shareParts(provider as Provider, lowered.contract.version, tool),
        ]),
      ),
    })),
    loadValidators: new Code(loadValidators),
  });
  return { constants: [...constants.values()], definition };
}

export function toolVersionOf({ contract, wire }: IrVersion, newest: Contract): ToolVersion {
  const input = withoutAnnotation(contract.input, "origin");
  const output = contract.output && withoutAnnotation(contract.output, "origin");
  return {
    version: contract.version,
    // Where a contract stands is no part of what it says.
    hash: hash("sha256", JSON.stringify({ ...contract, file: undefined, input, output })).slice(
      0,
      HASH_LENGTH,
    ),
    input,
    output,
    key: contract.policy.idempotency.key,
    scope: scopeOf(contract) === scopeOf(newest) ? undefined : scopeOf(contract),
    changes: contract.changes.length > 0 ? contract.changes : undefined,
    examples: contract.examples.length > 0 ? contract.examples : undefined,
    wire,
  };
}

function scopeOf({ policy }: Contract): Scope {
  return policy.idempotency.scope;
}
