import { compile } from "json-schema-to-typescript";
import { expect, test } from "vitest";
import { declareTypes } from "../../generator/emit/types.js";
import { mapChildren } from "../../generator/schema/map-schema.js";
import { someSchema } from "../../runtime/values/schema-tree.js";
import { toJsonSchema } from "../../runtime/values/to-json-schema.js";
import { tsc } from "../support/command.js";
import { importTools } from "../support/contracts.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { tempProject } from "../support/project.js";

const OPTIONS = { format: false, bannerComment: "", ignoreMinAndMaxItems: true };

/** Without what only toolc gives a meaning to in a type: a default makes a field present, and a rule changes nothing. */
function bare({ root, definitions = {} }) {
  const strip = ({ default: _, rules: __, ...schema }) => mapChildren(schema, strip);
  const entries = Object.entries(definitions).map(([name, schema]) => [name, strip(schema)]);
  return { root: strip(root), definitions: Object.fromEntries(entries) };
}

/** The public API reads no `prefixItems`, and takes a field of this name for a method. */
const isMisread = (schema) =>
  schema.prefixItems || schema.properties?.some(({ name }) => name === "hasOwnProperty");

test.runIf(corpus)("the corpus's types are those of json-schema-to-typescript's public API", async () => {
  const documents = [];
  for (const server of corpusServers())
    for (const { versions } of (await importTools(server.tools)).tools)
      documents.push(bare(versions[0].input));
  const compared = documents.filter((document) => !someSchema(document, document.root, isMisread));
  const parts = [];
  for (const [index, document] of compared.entries()) {
    const ours = declareTypes("Ours", [], "input", document).map(
      ({ name, type }) => `type ${name} = ${type};`,
    );
    const theirs = await compile(toJsonSchema(document, { annotations: false }), "Theirs", OPTIONS);
    const bothWays = "export const fit = (ours: Ours, theirs: Theirs): [Theirs, Ours] => [ours, theirs];";
    parts.push(`export namespace Tool${index} {\n${ours.join("\n")}\n${theirs}\n${bothWays}\n}`);
  }
  expect(compared.length).toBeGreaterThan(1380);
  expect(
    tsc(tempProject({ "types.ts": parts.join("\n") }), { erasableSyntaxOnly: false }).slice(0, 3000),
  ).toBe("");
});
