import { generateType } from "json-schema-to-typescript/dist/src/generator.js";
import type { Options } from "json-schema-to-typescript/dist/src/index.js";
import type { AST } from "json-schema-to-typescript/dist/src/types/AST.js";

// The only use of json-schema-to-typescript's insides. Its public API resolves and parses a schema again, which
// is slow, and it misreads tuples and keys such as `hasOwnProperty`. So the normal form goes
// straight to its printer. test/emit/public-api.test.ts holds the two to the same types.

export type { AST, TInterfaceParam } from "json-schema-to-typescript/dist/src/types/AST.js";

/** The printer reads no others. */
const OPTIONS = { unknownAny: true, strictIndexSignatures: false } as Options;

/** One member a line, not yet indented, and a union in brackets. */
export function printType(tree: AST): string {
  return generateType(tree, OPTIONS);
}

/** Where `VERBOSE` is set, json-schema-to-typescript logs through a package that it does not install. */
export function withoutLibraryLogging<T>(work: () => T): T {
  const verbose = process.env.VERBOSE;
  if (!verbose) return work();
  delete process.env.VERBOSE;
  try {
    return work();
  } finally {
    process.env.VERBOSE = verbose;
  }
}
