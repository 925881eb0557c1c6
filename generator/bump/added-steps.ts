import type { Change } from "../../runtime/core/contract.js";
import { formatPath, type PathStep, startsWithPath, stepsOf } from "../../runtime/values/path.js";

/**
 * Tells, by index, the steps that were added to a released version from those that it had. A step that was only
 * adjusted to the edit, as `to` is when its field gets yet another name, still starts from the version before.
 */
export function addedSteps(
  released: readonly Change[],
  edited: readonly Change[],
): (index: number) => boolean {
  const texts = (changes: readonly Change[]): Set<string> =>
    new Set(changes.map((change) => JSON.stringify(change)));
  const [had, has] = [texts(released), texts(edited)];
  const gone = released.filter((change) => !has.has(JSON.stringify(change)));
  const renamed: { side: Change["in"]; now: PathStep[]; was: PathStep[] }[] = [];
  const asReleased = (side: Change["in"], written: string): string => {
    const path = stepsOf(written);
    const move = renamed.findLast((one) => one.side === side && startsWithPath(path, one.now));
    return move ? formatPath([...move.was, ...path.slice(move.now.length)]) : written;
  };

  const added = edited.map((change) => {
    if (had.has(JSON.stringify(change))) return false;
    const { in: side } = change;
    if (change.step !== "rename")
      return !had.has(JSON.stringify({ ...change, field: asReleased(side, change.field) }));
    const from = asReleased(side, change.from);
    const original = gone.find((one) => one.in === side && one.step === "rename" && one.from === from);
    if (original?.step !== "rename") return true;
    renamed.push({ side, now: stepsOf(change.to), was: stepsOf(original.to) });
    return false;
  });
  return (index) => added[index] === true;
}
