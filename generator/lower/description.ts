import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { listOf } from "../../runtime/values/describe.js";
import { children, resolve } from "../../runtime/values/schema-tree.js";
import type { Contract } from "../ir/contract.js";

/** The wire names of tools and of fields. */
export interface Naming {
  tool(name: string): string;
  field(name: string): string;
}

/** A tool's description: its purpose as written, then one short line for each other thing that it says. */
export function composeDescription(contract: Contract, notes: string[], naming: Naming): string {
  const { purpose, useWhen, notFor, doesNotReturn, policy } = contract;
  const either = (tools: Iterable<string>): string => listOf([...tools].map(naming.tool), "or");
  const clause = (text: string): string => text.trim().replace(/[.。]$/, "");
  const line = (label: string, clauses: string[]): string[] =>
    clauses.length > 0 ? [`${label}${clauses.join("; ")}.`] : [];
  const dependencies = (required: boolean): string[] =>
    policy.dependsOn
      .filter((dependency) => dependency.required === required)
      .map(({ tools }) => either(tools));

  const bySource = new Map<string, Set<string>>();
  for (const [field, tools] of sourcedFields(contract.input)) {
    bySource.set(either(tools), (bySource.get(either(tools)) ?? new Set<string>()).add(naming.field(field)));
  }
  const lines = [
    ...line("Use when: ", useWhen.map(clause)),
    ...line(
      "Not for: ",
      notFor.map(({ case: what, use }) => clause(what) + (use ? ` (use ${naming.tool(use)})` : "")),
    ),
    ...line("Does not return: ", doesNotReturn ? [clause(doesNotReturn)] : []),
    ...line("Needs a successful call first to: ", dependencies(true)),
    ...line("In one turn, runs after: ", dependencies(false)),
    ...line(
      "Take ",
      [...bySource].map(([tools, fields]) => `${listOf([...fields], "and")} from a result of ${tools}`),
    ),
    ...notes,
  ];
  return lines.length > 0 ? [purpose.trimEnd(), ...lines].join("\n") : purpose;
}

/** The other tools that a tool's description names. */
export function referencedTools({ notFor, policy, input }: Contract): string[] {
  const sources = sourcedFields(input).flatMap(([, tools]) => [...tools]);
  return [
    ...new Set([
      ...notFor.flatMap(({ use }) => use ?? []),
      ...policy.dependsOn.flatMap(({ tools }) => tools),
      ...sources,
    ]),
  ];
}

/** Each `x-from`, under the name of the nearest field. */
function sourcedFields(document: SchemaDocument): [field: string, tools: Set<string>][] {
  const found: [string, Set<string>][] = [];
  const followed = new Set<string>();
  const visit = (schema: Schema, field: string): void => {
    if (schema.from) found.push([field, new Set(schema.from.map(({ tool }) => tool))]);
    if (schema.kind === "ref" && !followed.has(schema.name)) {
      followed.add(schema.name);
      visit(resolve(document, schema), field);
    }
    const properties = schema.kind === "object" ? schema.properties : [];
    for (const [index, child] of children(schema).entries()) visit(child, properties[index]?.name ?? field);
  };
  visit(document.root, "input");
  return found;
}
