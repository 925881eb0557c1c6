import type { Json } from "../../../runtime/core/json.js";
import type { Source } from "../../../runtime/core/schema.js";
import { madeUpOutput } from "../../../runtime/testing/scenario/stand-in.js";
import { type Slot, slotsOf, validInputs, withPart } from "../../../runtime/testing/suite/slots.js";
import { claimsIn, type Trial, Untried } from "../../../runtime/testing/suite/subject.js";
import { jsonEqual } from "../../../runtime/values/canonical.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import { formatPath, formatPlace, parsePath, valuesAt } from "../../../runtime/values/path.js";
import type { Random } from "../../../runtime/values/random.js";
import { type Actor, APPROVE, type Cast, ensureOutcome } from "./cast.js";

const SAMPLES = 8;

interface Match {
  /** Holds `value` at the source's path. */
  output: Json;
  /** Holds it at the field. */
  input: Json;
  value: Json;
}

const sourceName = ({ tool, path }: Source): string =>
  formatPath([{ key: tool }, ...(parsePath(path) ?? [])]);

/** A value that the source may return and the field may take: one of the source's, or else the field's own. */
function matchOf(
  { subject }: Actor,
  slot: Slot,
  source: Actor,
  { path }: Source,
  random: Random,
): Match | undefined {
  const steps = parsePath(path) ?? [];
  const { output: validator } = source.subject.newest;
  const outputs = [
    source.output,
    ...Array.from({ length: SAMPLES }, () => madeUpOutput(source.subject, random, "full") ?? null),
  ];
  const [own = null] = [slot.value].flat();
  const grafted = validator
    ? slotsOf(validator, outputs).flatMap(({ whole, place }) =>
        [withPart(whole, place, own)].filter((it) => validator.accepts(it)),
      )
    : [
        steps.reduceRight<Json>(
          (part, step) => (step === "items" ? [part] : { [step === "values" ? "a" : step.key]: part }),
          own,
        ),
      ];
  for (const output of [...outputs, ...grafted]) {
    for (const found of valuesAt(output, steps).flat()) {
      for (const value of typeof found === "number" ? [found, String(found)] : [found]) {
        const part = Array.isArray(slot.value) ? [value] : value;
        const input = withPart(slot.whole, slot.place, part);
        // Null and the field's default need no source.
        const isFree =
          value === null || (slot.schema.default !== undefined && jsonEqual(slot.schema.default, part));
        if (!isFree && subject.newest.input.accepts(input)) return { output, input, value };
      }
    }
  }
  return undefined;
}

/** Vouches for all of an input's claims but those that the field's sources must prove. */
function knownBeside(
  { subject: { newest } }: Actor,
  { input, value }: Match,
  from: readonly Source[],
): Record<string, string[]> {
  const tried = from.map(sourceName);
  const known = new Map<string, string[]>();
  for (const claim of claimsIn(newest.input, applyDefaults(newest.input, input))) {
    for (const name of claim.from.map(sourceName)) {
      const isTried = tried.includes(name) && String(claim.value) === String(value);
      if (!isTried) known.set(name, [...(known.get(name) ?? []), claim.value as string]);
    }
  }
  return Object.fromEntries(known);
}

export async function provenance(cast: Cast, trial: Trial): Promise<void> {
  let tried = 0;
  for (const actor of cast.pick(trial, "tool with an `x-from`", ({ needsSources }) => needsSources, true)) {
    const { name, subject } = actor;
    for (const slot of slotsOf(subject.newest.input, validInputs(subject.newest, trial.random))) {
      const from = slot.schema.from ?? [];
      for (const origin of from) {
        const field = `${formatPlace(slot.place)} of ${name}`;
        const source = cast.actor(origin.tool);
        const match = source && matchOf(actor, slot, source, origin, trial.random);
        if (!source || !match) {
          trial.note(`${field}, since no value was found that it takes and ${sourceName(origin)} can hold`);
          continue;
        }
        tried++;
        const call = { tool: name, input: match.input };
        const known = knownBeside(actor, match, from);
        await cast.stage(trial, [actor, { ...source, output: match.output }], {}, async (scene) => {
          const refused = "rejected UNKNOWN_REFERENCE";
          ensureOutcome(await (await scene.open({ known })).call(call), refused, `An invented ${field}`);
          ensureOutcome(
            await (await scene.open()).call(source.call, APPROVE),
            "succeeded",
            `A call to ${source.name}`,
          );
          for (const elsewhere of [{ conversation: "another" }, { principal: { id: "another" } }]) {
            const stale = await (await scene.open({ known, ...elsewhere })).call(call);
            // A tool that is its own source may have done this very thing already.
            if (source.name !== name)
              ensureOutcome(stale, refused, `${field}, from another ${Object.keys(elsewhere)},`);
          }
          const fresh = await (await scene.open({ known })).call(call, APPROVE);
          if (source.name !== name || !subject.writes)
            ensureOutcome(fresh, "succeeded", `${field}, as ${source.name} returned it,`);
        });
      }
    }
  }
  if (tried === 0) throw new Untried("no value was found that both a field and its `x-from` source can hold");
}
