import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { type Contract, namesInOrder } from "../ir/contract.js";

/**
 * A tool's newest contract as it was released, and as it is now: whether it keeps the names that it had.
 * `taken` are the names that any tool answers to now.
 */
export function checkNames(released: Contract, newest: Contract, taken: ReadonlySet<string>): Finding[] {
  const [was, is] = [namesInOrder(released), namesInOrder(newest)];
  const wanted = newest.name === released.name ? (released.formerly ?? []) : was;
  const remedy =
    wanted.length > 0
      ? `Write \`formerly: [${wanted.join(", ")}]\` in the newest version.`
      : "Remove `formerly`: two released tools cannot become one.";
  const at = placeIn(newest.file, newest.formerly ? "formerly" : "name");
  if (was[0] !== is[0]) {
    const message =
      `The ledger knows ${newest.name} by its first name, which was ${was[0]} and is now ${is[0]}. ` +
      "Its actions, approvals and pins would be lost, so writes could be done twice.";
    return [error("first-name-changed", at, message, remedy)];
  }
  return was
    .filter((name) => !is.includes(name))
    .map((name) => {
      const fate = taken.has(name) ? "go to another tool" : "are refused";
      const message = `${newest.name} no longer answers to ${name}, so the calls of a conversation or a client that was shown that name ${fate}.`;
      return (name === released.name || taken.has(name) ? error : warning)(
        "former-name-removed",
        at,
        message,
        remedy,
      );
    });
}
