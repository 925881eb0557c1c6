import type { Json } from "../../core/json.js";
import type { Provider } from "../../core/wire.js";
import type { LoadedVersion } from "../../gateway/catalogue.js";
import { DEFAULT_LIMITS } from "../../gateway/settings.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import type { Random } from "../../values/random.js";
import { play } from "../scenario/scenario.js";
import type { SendOptions, Stage } from "../scenario/types.js";
import { invalidCases, MISTAKES, type Mistake } from "./invalid-cases.js";
import { type Case, slotsOf, validInputs } from "./slots.js";
import {
  type Check,
  ensure,
  inputOnly,
  outcomeOf,
  type Subject,
  show,
  type Trial,
  Untried,
  vouchFor,
} from "./subject.js";
import { boundaryCases, unicodeCases } from "./valid-cases.js";

/** The checks of one version's input. One that the contract gives no cause for is absent. */
export interface InputChecks {
  accepts: Check;
  refuses: { mistake: Mistake; check: Check }[];
  roundTrips?: Check;
  keepsUnicode?: Check;
}

export const needsExample: Check = async () => {
  throw new Untried("no valid value can be made up; add an example to the contract");
};

export function inputChecks(subject: Subject, version: LoadedVersion, random: Random): InputChecks {
  const { name, providers } = subject;
  const validator = version.input;
  const inputs = validInputs(version, random);
  if (inputs.length === 0) return { accepts: needsExample, refuses: [] };
  const samples = inputs.map((input): Case => ({ what: "a valid input", input }));
  const slots = slotsOf(validator, inputs);
  const invalid = invalidCases(validator, slots, random);
  const unicode = unicodeCases(validator, slots);
  const bounds = boundaryCases(validator, slots, random);

  const tools = inputOnly(subject, version);
  const staged = ({ seed }: Trial, script: (stage: Stage) => Promise<void>): Promise<void> => {
    const limits = { callsPerTurn: Number.POSITIVE_INFINITY, parallelCalls: DEFAULT_LIMITS.callsPerTurn };
    return play({ tools, executors: { [name]: { run: () => null } }, seed, limits }, script);
  };

  const arrive = async (
    stage: Stage,
    cases: Case[],
    provider?: Provider,
    options?: SendOptions,
  ): Promise<void> => {
    const expected = cases.map(({ input }) => applyDefaults(validator, input));
    const task = await stage.task({ provider, known: vouchFor(validator, ...expected) });
    const { calls } = await task.send(
      cases.map(({ input }) => ({ tool: name, input })),
      options,
    );
    const got = new Map(stage.runs.map(({ callId, input }) => [callId, input]));
    for (const [index, { what, input }] of cases.entries()) {
      const call = calls[index];
      const sent = (): string => `${what}${provider ? `, sent through ${provider}` : ""}: ${show(input)}`;
      const arrived = got.get(call?.id ?? "");
      ensure(arrived !== undefined, () => `This was refused with ${call?.result}, but is ${sent()}`);
      ensure(
        jsonEqual(arrived, expected[index] as Json),
        () => `The executor got ${show(arrived)} for ${sent()}`,
      );
    }
  };

  const refuses = MISTAKES.flatMap((mistake) => {
    const cases = invalid.filter((one) => one.mistake === mistake);
    const check: Check = (trial) =>
      staged(trial, async (stage) => {
        const { calls } = await (await stage.task()).send(cases.map(({ input }) => ({ tool: name, input })));
        for (const [index, { what, input }] of cases.entries()) {
          const call = calls[index];
          const isRefused =
            call?.state === "rejected" &&
            /^(INVALID_ARGUMENTS|ARGUMENTS_TOO_LARGE)$/.test(call.error?.code ?? "");
          ensure(
            isRefused,
            () => `A call in which ${what} is "${outcomeOf(call)}", and should be refused: ${show(input)}`,
          );
        }
        ensure(stage.runs.length === 0, "The executor ran for a call that was refused.");
      });
    return cases.length > 0 ? { mistake, check } : [];
  });

  const models = providers.filter((provider) => provider !== "mcp");
  const keepsUnicode: Check = (trial) =>
    // Pieces of odd lengths cut surrogate pairs and escapes in two.
    staged(trial, (stage) =>
      arrive(
        stage,
        unicode,
        trial.random.pick(models),
        models.length > 0 ? { stream: { chunk: [1, 3, 255] } } : {},
      ),
    );
  return {
    accepts: (trial) => staged(trial, (stage) => arrive(stage, [...samples, ...bounds])),
    refuses,
    roundTrips: (trial) =>
      staged(trial, async (stage) => {
        for (const provider of providers) await arrive(stage, samples, provider);
      }),
    keepsUnicode: unicode.length > 0 ? keepsUnicode : undefined,
  };
}
