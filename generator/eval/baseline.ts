import { jsonEqual } from "../../runtime/values/canonical.js";
import type { Project } from "../compile/project.js";
import { type Contract, namesInOrder, newestOf } from "../ir/contract.js";
import type { Case } from "./case-format.js";
import type { Contracts } from "./check-case.js";

/** What the other revision calls each of today's tools. */
export function formerNames(contracts: Contracts, baseline: Project): (tool: string) => string {
  const known = new Map(
    baseline.tools.flatMap((tool) => namesInOrder(newestOf(tool)).map((name) => [name, tool.name])),
  );
  return (tool) =>
    namesInOrder(contracts.get(tool) ?? { name: tool })
      .map((name) => known.get(name))
      .findLast(Boolean) ?? tool;
}

export function withFormerNames(one: Case, former: (tool: string) => string): Case {
  const keyed = <Value>(
    entries: Record<string, Value>,
    rename: (key: string) => string,
  ): Record<string, Value> =>
    Object.fromEntries(Object.entries(entries).map(([key, value]) => [rename(key), value]));
  return {
    ...one,
    expect: one.expect.map((call) => ({ ...call, tool: call.tool && former(call.tool) })),
    earlier: one.earlier.map((exchange) => ({
      ...exchange,
      calls: exchange.calls.map((call) => ({ ...call, tool: former(call.tool) })),
    })),
    results: keyed(one.results, former),
    tools: one.tools?.map(former),
    choices: one.choices && keyed(one.choices, (field) => field.replace(/^[^.]+/, former)),
  };
}

/** An example that is a case today must not be shown on the other side, where it would give the answer away. */
export function withoutAnswers(
  baseline: Project,
  contracts: Contracts,
  former: (tool: string) => string,
): Project {
  const answers = new Map(
    [...contracts].map(([name, { examples }]) => [former(name), examples.filter(({ ask }) => ask)]),
  );
  const hide = (contract: Contract): Contract => ({
    ...contract,
    examples: contract.examples.map((example) => ({
      ...example,
      ask:
        example.ask ?? answers.get(contract.name)?.find(({ input }) => jsonEqual(input, example.input))?.ask,
    })),
  });
  return {
    ...baseline,
    tools: baseline.tools.map(({ name, versions }) => ({ name, versions: versions.map(hide) })),
  };
}
