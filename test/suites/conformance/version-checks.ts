import { GENERATED_FORMAT } from "../../../runtime/core/generated-format.js";
import type { Json } from "../../../runtime/core/json.js";
import type { Tools, VersionValidators } from "../../../runtime/core/tool.js";
import type { Provider } from "../../../runtime/core/wire.js";
import type { CallResult } from "../../../runtime/gateway/api/index.js";
import { DEFAULT_LIMITS } from "../../../runtime/gateway/api/settings.js";
import { checkArguments } from "../../../runtime/gateway/tools/arguments.js";
import type { LoadedVersion } from "../../../runtime/gateway/tools/catalogue.js";
import { assemble } from "../../../runtime/providers/assemble.js";
import { protocolFor } from "../../../runtime/providers/protocols.js";
import { play } from "../../../runtime/testing/scenario/scenario.js";
import type { Run } from "../../../runtime/testing/scenario/types.js";
import { scriptedResponse, scriptedStream } from "../../../runtime/testing/scripted.js";
import { type Case, type Slot, slotsOf, validInputs } from "../../../runtime/testing/suite/slots.js";
import {
  ensure,
  entryOf,
  needsExample,
  outcomeOf,
  type Subject,
  show,
  type Trial,
  UNGUARDED,
  vouchFor,
} from "../../../runtime/testing/suite/subject.js";
import { boundaryCases, unicodeCases } from "../../../runtime/testing/suite/valid-cases.js";
import { jsonEqual } from "../../../runtime/values/canonical.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import { encode } from "../../../runtime/values/encode.js";
import { invalidCases } from "./invalid-cases.js";

/** Pieces of odd lengths cut surrogate pairs and escapes in two. */
const CHUNK = [1, 3, 255];

/** One version's input as a tool of its own. */
function inputOnly({ name, definition, validators, versions }: Subject, version: LoadedVersion): Tools {
  const { input } = validators[versions.indexOf(version)] as VersionValidators;
  const only = {
    ...definition,
    policy: { ...definition.policy, ...UNGUARDED },
    versions: [version.contract],
  };
  const entry = {
    name,
    format: GENERATED_FORMAT,
    versions: [version.contract.version],
    load: async () => ({ definition: only }),
  };
  return { [name]: entryOf(entry, only, [{ input }]) };
}

/** The checks of one version's input, which share its samples. */
export class InputChecks {
  readonly #subject: Subject;
  readonly #version: LoadedVersion;
  readonly #samples: Case[];
  readonly #slots: Slot[];

  constructor(subject: Subject, version: LoadedVersion, random: Trial["random"]) {
    const inputs = validInputs(version, random);
    this.#subject = subject;
    this.#version = version;
    this.#samples = inputs.map((input) => ({ what: "a valid input", input }));
    this.#slots = slotsOf(version.input, inputs);
  }

  async accepts(trial: Trial): Promise<void> {
    if (this.#samples.length === 0) return needsExample(trial);
    const validator = this.#version.input;
    const cases = [...this.#samples, ...boundaryCases(validator, this.#slots, trial.random)];
    const known = cases.flatMap(({ input }) => vouchFor(validator, applyDefaults(validator, input)));
    const { calls, runs } = await this.#send(trial, cases, known);
    const got = new Map(runs.map(({ callId, input }) => [callId, input]));
    for (const [index, call] of calls.entries())
      this.#ensureArrived(cases[index] as Case, got.get(call.id), call.result);
  }

  async refuses(trial: Trial): Promise<void> {
    if (this.#samples.length === 0) return needsExample(trial);
    const cases = invalidCases(this.#version.input, this.#slots, trial.random);
    const { calls, runs } = await this.#send(trial, cases);
    for (const [index, { mistake, what, input }] of cases.entries()) {
      const outcome = outcomeOf(calls[index]);
      // A long text may take its pattern too long to refuse.
      const isRefused =
        outcome === "rejected INVALID_ARGUMENTS" || outcome === "rejected ARGUMENTS_TOO_LARGE";
      ensure(
        isRefused,
        () => `This ${mistake} should be refused, but is "${outcome}": ${what}, in ${show(input)}`,
      );
    }
    ensure(runs.length === 0, "The executor ran for a call that was refused.");
  }

  /** Each provider gets the samples in a whole response, and one of them gets the Unicode in a stream. */
  async roundTrips(trial: Trial): Promise<void> {
    if (this.#samples.length === 0) return needsExample(trial);
    const { providers } = this.#subject;
    for (const provider of providers) await this.#through(provider, this.#samples, false);
    const unicode = unicodeCases(this.#version.input, this.#slots);
    await this.#through(trial.random.pick(providers), unicode, true);
  }

  /** From the model's response to the executor's input, by the gateway's own steps, but with no task to keep. */
  async #through(provider: Provider, cases: readonly Case[], streamed: boolean): Promise<void> {
    const version = this.#version;
    const wire = version.contract.wire[provider];
    const tool = { ...this.#subject, versions: [version], newest: version };
    const offer = { tool: tool.name, version: version.contract.version, wire };
    let calls: { name: string; arguments: unknown }[] = cases.map(({ input }) => ({
      name: wire?.name ?? tool.name,
      arguments: encode(wire?.codec, version.input, input),
    }));
    if (provider !== "mcp") {
      const response = streamed
        ? await assemble(provider, scriptedStream(provider, { calls }, { chunk: CHUNK }))
        : scriptedResponse(provider, { calls });
      calls = protocolFor(provider).read(response).calls;
    }
    for (const [index, { what, input }] of cases.entries()) {
      const read = checkArguments(tool, offer, calls[index]?.arguments, DEFAULT_LIMITS, () => {});
      const sent = { what: `${what}, sent through ${provider}`, input };
      this.#ensureArrived(
        sent,
        "input" in read ? read.input : undefined,
        "error" in read ? show(read.error) : "",
      );
    }
  }

  #ensureArrived({ what, input }: Case, arrived: Json | undefined, answer: string): void {
    ensure(arrived !== undefined, () => `This was refused with ${answer}, but is ${what}: ${show(input)}`);
    const expected = applyDefaults(this.#version.input, input);
    ensure(
      jsonEqual(arrived, expected),
      () => `The executor got ${show(arrived)} for ${what}: ${show(input)}`,
    );
  }

  #send(
    { seed }: Trial,
    cases: readonly Case[],
    known?: string[],
  ): Promise<{ calls: CallResult[]; runs: readonly Run[] }> {
    const { name } = this.#subject;
    const options = {
      tools: inputOnly(this.#subject, this.#version),
      executors: { [name]: { run: () => null } },
      // Refusals that overlap would contend for their task's record.
      limits: { parallelCalls: 1 },
      seed,
    };
    return play(
      options,
      async (stage) => {
        const { calls } = await (await stage.task({ known })).send(
          cases.map(({ input }) => ({ tool: name, input })),
        );
        return { calls, runs: stage.runs };
      },
      { events: false },
    );
  }
}
