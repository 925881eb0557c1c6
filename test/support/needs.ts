import { describe, test } from "vitest";

/** Tests that need a program. Without it they are left out, aloud, and in CI that is a failure. */
export function describeNeeding(program, missing, name, define) {
  if (!program && process.env.CI) {
    test(name, () => {
      throw new Error(`${missing}, and CI must run these tests.`);
    });
    return;
  }
  if (!program) process.stderr.write(`Left out, since ${missing}: ${name}\n`);
  describe.runIf(program)(name, define);
}
