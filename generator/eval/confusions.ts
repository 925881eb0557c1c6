import type { Finding } from "../diagnostics/diagnostic.js";
import { placeIn, warning } from "../diagnostics/finding.js";
import { count } from "../diagnostics/print.js";
import type { Contract } from "../ir/contract.js";
import { NONE } from "./case-format.js";
import type { Contracts } from "./check-case.js";
import { type CaseResult, type Choice, choiceOf, hasChosen } from "./report.js";

/** A warning for each confused pair, in the contract whose words are the likeliest to mend it. */
export function reportConfusions(
  confusions: readonly Choice[],
  results: readonly CaseResult[],
  contracts: Contracts,
): Finding[] {
  const asks = new Map(
    results
      .toReversed()
      .flatMap((result) =>
        result.runs
          .filter(hasChosen)
          .map((run) => [JSON.stringify(choiceOf(result, run)), result.ask] as const),
      ),
  );
  return confusions.flatMap(({ count: times, ...choice }) => {
    const [right, wrong] = [contracts.get(choice.expected), contracts.get(choice.got)];
    const contract = wrong ?? right;
    if (!contract) return [];
    const message = `${describe(choice, right)}, in ${count(times, "run")}.`;
    const found = warning(
      "confused-tools",
      placeIn(contract.file, "purpose"),
      message,
      remedyFor(right, wrong),
    );
    return { ...found, witness: asks.get(JSON.stringify(choice)) };
  });
}

function describe({ expected, got }: Omit<Choice, "count">, right: Contract | undefined): string {
  return `The model chose ${got === NONE ? "no tool" : got} where ${right ? expected : "no call"} was expected`;
}

function remedyFor(right: Contract | undefined, wrong: Contract | undefined): string {
  if (!wrong) return "Add such requests to `useWhen`, in the words that users have for them.";
  if (!right) return "Narrow this purpose, or add such requests to `notFor`.";
  if (wrong.notFor.some(({ use }) => use === right.name))
    return `\`notFor\` already points to ${right.name}. Make the two purposes differ in their first words, and add such requests to \`useWhen\` in ${right.file}.`;
  return `Add to \`notFor\`: { case: <such requests>, use: ${right.name} }.`;
}
