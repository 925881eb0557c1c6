import assert from "node:assert/strict";
import fc from "fast-check";
import { hasErrors } from "../../generator/diagnostics/finding.js";
import { feedbackText } from "../../runtime/arguments/feedback.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { encode } from "../../runtime/values/encode.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { formOf, read } from "../arguments/forms.js";
import { samplesOf } from "../support/lowering.js";
import { randomInputs } from "../support/random-schemas.js";
import { readSchema } from "../support/schemas.js";
import { faultsOf } from "./json.js";
import { isPlain, mutateText, mutateValue } from "./mutate.js";

const INPUTS_PER_SCHEMA = 1000;

/** The same form, filling in no defaults. */
function bare(form) {
  const document = structuredClone(form.validator.document);
  forEachSchema(document, (schema) => delete schema.default);
  return { ...form, validator: { ...form.validator, document } };
}

/** Valid calls of random contracts, in each dialect's form and in none, are the start of each input. */
export function argumentsTarget(count, seed) {
  const schemas = fc.sample(randomInputs(), { seed, numRuns: 10 + Math.ceil(count / INPUTS_PER_SCHEMA) });
  const subjects = schemas
    .filter((schema) => !hasErrors(readSchema(schema).findings))
    .flatMap((schema) =>
      [undefined, ...PROVIDERS].map((provider) => {
        const form = formOf(schema, provider);
        const samples = samplesOf(form.validator.document, 6, seed);
        return {
          schema,
          provider,
          form,
          calls: samples.map((value) => encode(form.wire?.codec, form.validator, value)),
        };
      }),
    )
    .filter(({ calls }) => calls.length > 0);

  return {
    make(random) {
      const subject = random.integer(0, subjects.length - 1);
      const { schema, provider, calls } = subjects[subject];
      let value = random.pick(calls);
      const edits = random.integer(0, 2);
      for (let edit = 0; edit < edits; edit++) value = mutateValue(random, value);
      const isWhole = random.chance(0.8);
      const text = isWhole ? JSON.stringify(value) : mutateText(random, JSON.stringify(value));
      return { text, isValid: isWhole && edits === 0, provider, subject, schema };
    },
    check({ text, isValid, subject }) {
      const { form } = subjects[subject];
      const { input, failure } = read(form, text);
      const faults = faultsOf(text, 64);
      if (faults.size === 0 && text.startsWith("{")) {
        const value = JSON.parse(text);
        assert.deepEqual(read(form, value).input, input, "a value is read otherwise than its text");
        assert.deepEqual(value, JSON.parse(text), "the caller's value was changed");
      }
      if (failure) {
        assert(!isValid, "a valid call was refused");
        const told = feedbackText({ ...failure, retryable: true });
        assert(Buffer.byteLength(told) <= 1024, "the feedback is too long");
        assert.match(
          JSON.parse(told).error.code,
          /^(INVALID_(JSON|ARGUMENTS)|ARGUMENTS_(CUT_OFF|TOO_LARGE))$/,
        );
        return failure.code;
      }
      faults.delete("large");
      assert(faults.size === 0 || text.trim() === "", "faulty JSON was accepted");
      assert(isPlain(input));
      // A rule such as `oneOf` judges what was sent, and a default may break it.
      const isValidInput =
        form.validator.accepts(input) || form.validator.accepts(read(bare(form), text).input);
      assert(isValidInput, "the input breaks its contract");
      return "accepted";
    },
  };
}
