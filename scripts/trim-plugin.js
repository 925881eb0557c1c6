const TYPE_PRINTER = /json-schema-to-typescript[\\/]dist[\\/]src[\\/]/;
const LODASH_METHODS = ["deburr", "isPlainObject", "omit", "trim", "upperFirst"];

/** Imports that cost more to load than a small build takes, for work that toolc never asks of the importer. */
const STAND_INS = [
  // The library's front door, with Prettier and a resolver behind it. The printer wants only default options.
  { importer: TYPE_PRINTER, source: "./index", code: "module.exports = {};" },
  // For reading schemas from files.
  { importer: TYPE_PRINTER, source: "js-yaml", code: "exports.CORE_SCHEMA = { withTags() {} };" },
  // For colouring its log, which toolc never turns on.
  { importer: TYPE_PRINTER, source: "cli-color", code: "module.exports = {};" },
  // For naming declarations, which toolc does itself.
  {
    importer: TYPE_PRINTER,
    source: "lodash",
    code: LODASH_METHODS.map(
      (name) => `exports.${name} = () => { throw new Error("lodash's ${name} is not in the bundle."); };`,
    ).join("\n"),
  },
  // Not trimmed, only imported: the bundle has no `require`.
  { importer: TYPE_PRINTER, source: "path", code: 'export * from "node:path";' },
  // For fetching references over HTTP, which toolc never does.
  {
    importer: /json-schema-ref-parser/,
    source: "undici",
    code: 'throw new Error("undici is not in the bundle.");',
  },
  // Loads Unicode's tables to lay out the help, which is ASCII.
  {
    importer: /node_modules[\\/](yargs|cliui|wrap-ansi)[\\/]/,
    source: "string-width",
    code: "export default (text) => text.length;",
  },
];

const PREFIX = "\0stand-in-";

export const trim = {
  name: "trim",
  resolveId: {
    order: "pre",
    handler(source, importer = "") {
      const index = STAND_INS.findIndex((entry) => entry.source === source && entry.importer.test(importer));
      return index < 0 ? null : PREFIX + index;
    },
  },
  load: (id) => (id.startsWith(PREFIX) ? STAND_INS[Number(id.slice(PREFIX.length))].code : null),
};
