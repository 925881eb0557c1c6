import type { Issue } from "../core/issue.js";
import type { Json, Place } from "../core/json.js";
import type { DecodeFault } from "../values/decode.js";
import { findProblems } from "../values/problems.js";
import type { Validator } from "../values/validator.js";
import { type ArgumentFailure, type Fault, failureOf } from "./failure.js";
import type { ArgumentForm, ReadArguments } from "./form.js";
import { adviceOnDigits, TOO_MANY_DIGITS } from "./large-numbers.js";
import { decodeFault } from "./malformed.js";
import { formsAt, generalPath } from "./places.js";
import { placeBefore } from "./renames.js";
import { ModelView } from "./view.js";
import { noLongerAccepted, wordProblem } from "./wording.js";

/** Every wrong field of refused arguments. A field that could not be read is not also judged by its schema. */
export function explain(view: ModelView, undecoded: DecodeFault[], rounded: Place[]): ArgumentFailure {
  const { form } = view;
  const document = form.version.input;
  const texts = undecoded.flatMap((fault) => (fault.reason === "json-text" ? [fault.field] : []));
  const unread = new Set([...texts, ...rounded].map((place) => JSON.stringify(place)));
  let repeats = 0;
  const problems = findProblems(form.validator, view.valueAt([]) as Json, () => repeats++).filter(
    ({ place }) => unread.size === 0 || !unread.has(JSON.stringify(place)),
  );
  const faults: Fault[] = [
    ...undecoded.map((fault) => decodeFault(form, fault)),
    ...rounded.map((place) => ({
      kind: `${generalPath(document, place)} unsafe-number`,
      issue: (): Issue => {
        const expected = adviceOnDigits(formsAt(document, place));
        return { path: view.pathOf(place), problem: TOO_MANY_DIGITS, ...(expected && { expected }) };
      },
    })),
    ...problems.map((problem) => ({
      kind: `${generalPath(document, problem.place)} ${problem.keyword}`,
      issue: () => wordProblem(view, problem),
    })),
  ];
  const failure = failureOf(faults, unread.size > 0 ? "syntax" : "schema");
  return { ...failure, omitted: failure.omitted + repeats };
}

/** Why an old version's call, valid as it was sent, is refused by a later version. It speaks the old one's names. */
export function explainUpgraded(
  form: ArgumentForm,
  read: ReadArguments,
  newest: Validator,
  upgraded: Json,
): ArgumentFailure {
  const view = new ModelView(form, read.sent, read.input);
  const crossed = form.later.findIndex(({ input }) => input === newest.document) + 1 || undefined;
  const faults = findProblems(newest, upgraded).map((problem): Fault => {
    const { place, rewritten } = placeBefore(form.later.slice(0, crossed), problem.place);
    const { meant: _, ...plain } = problem;
    // The newest bounds and members say nothing true about a value in other units or spellings.
    const issue = (): Issue =>
      rewritten
        ? { path: view.pathOf(place), problem: noLongerAccepted(problem), ...view.quote(place) }
        : wordProblem(view, { ...plain, place }, newest.document);
    return { kind: `${generalPath(newest.document, problem.place)} ${problem.keyword}`, issue };
  });
  return failureOf(faults);
}

const views = new WeakMap<ReadArguments, ModelView>();

/** An issue with a valid field, such as an id that no tool returned. `newestPlace` is in the newest input. */
export function issueAt(
  form: ArgumentForm,
  read: ReadArguments,
  newestPlace: Place,
  problem: string,
  expected?: string,
): { issue: Issue; fault: string } {
  const view = views.get(read) ?? new ModelView(form, read.sent, read.input);
  views.set(read, view);
  const { place } = placeBefore(form.later, newestPlace);
  return {
    issue: { path: view.pathOf(place), problem, ...(expected && { expected }), ...view.quote(place) },
    fault: generalPath(form.version.input, place),
  };
}
