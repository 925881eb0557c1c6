import { hash } from "node:crypto";
import type { Scope } from "../../runtime/core/contract.js";
import type { ToolVersion } from "../../runtime/core/tool.js";
import type { Contract } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { Code, Constants, Spread } from "./constants.js";
import { Descriptions } from "./descriptions.js";
import type { IrVersion } from "./emitter.js";
import { namesOf } from "./names.js";

/** The large parts of a `WireTool`, which providers and versions often have in common, with the end of their names. */
const SHARED_PARTS = {
  schema: "Schema",
  codec: "Codec",
  examples: "Examples",
  outputSchema: "Output",
} as const;

const HASH_LENGTH = 8;

/** A tool's `ToolDefinition` as an expression, after the declarations that it refers to. */
export function printDefinition(
  newest: Contract,
  versions: IrVersion[],
): { declarations: string[]; expression: string } {
  const descriptions = new Descriptions(versions.map(({ contract }) => contract));
  const constants = new Constants(descriptions.refer);

  const printable = (lowered: IrVersion): object => {
    const { contract, wire } = lowered;
    const suffix = contract === newest ? "" : `V${contract.version}`;
    const declare = (name: string, value: object): Code => constants.declare(name + suffix, value);
    const version = toolVersionOf(lowered, newest);
    // Each distinct part is named after the first provider that uses it.
    const entries = Object.entries(wire).map(([provider, { name, description, ...rest }], index) => {
      const owner = namesOf(provider).variable;
      const label = new Spread(declare(index === 0 ? "label" : `${owner}Label`, { name, description }));
      const entry: Record<string, unknown> = { label, ...rest };
      for (const [key, ending] of Object.entries(SHARED_PARTS))
        if (entry[key]) entry[key] = declare(owner + ending, entry[key]);
      return [provider, entry];
    });
    return {
      ...version,
      input: declare("input", version.input),
      output: version.output && declare("output", version.output),
      wire: declare("wire", Object.fromEntries(entries)),
    };
  };

  const { declarations, expression } = constants.print({
    name: newest.name,
    policy: newest.policy,
    versions: versions.map(printable),
    loadValidators: new Code("async () => ({ validators })"),
  });
  return { declarations: [...descriptions.declarations(), ...declarations], expression };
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
