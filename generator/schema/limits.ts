import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";

/** The most nodes in one schema, once references are inlined and unions multiplied out. */
export const MAX_SCHEMA_NODES = 20_000;
export const MAX_SCHEMA_DEPTH = 64;
/** Building goes on through definitions that refer to each other, which the finished schema keeps apart. */
export const MAX_BUILD_DEPTH = 400;

/** Ends the reading of one schema. `normalise` turns it into its finding. */
export class LimitExceeded extends Error {
  readonly finding: Finding;

  constructor(limit: "nodes" | "depth" | "chain", at: Origin) {
    super(limit);
    this.finding =
      limit === "nodes"
        ? error(
            "schema-too-large",
            at,
            `With its references inlined and its unions multiplied out, this schema has more than ${MAX_SCHEMA_NODES} parts.`,
            "Repeat large shared schemas less often, or split the tool.",
          )
        : error(
            "schema-too-deep",
            at,
            limit === "depth"
              ? `This schema is nested more than ${MAX_SCHEMA_DEPTH} levels deep.`
              : `Through its references, this schema is nested more than ${MAX_BUILD_DEPTH} levels deep.`,
            "Flatten it, and check that no $ref leads back to itself without passing a property or an item.",
          );
  }
}
