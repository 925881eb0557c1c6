// Where toolc's validators differ from the JSON Schema test suite. Each entry matches "file: group: test".

/** Schemas that toolc refuses to compile, with the code of its diagnostic. They never give a wrong answer. */
export const REFUSED = [
  {
    reason: "toolc fetches nothing",
    code: "unresolved-reference",
    where: /^(refRemote|defs|dynamicRef)\.json|remote ref/,
  },
  { reason: "dynamic references have no fixed type", code: "unknown-keyword", where: /dynamicRef/ },
  { reason: "a default must fit its schema", code: "invalid-default", where: /^default\.json/ },
  {
    reason: "__proto__ cannot be a declared property",
    code: "invalid-keyword",
    where: /^properties\.json: .*Javascript object/,
  },
  {
    reason: "what contains or if evaluates has no fixed shape",
    code: "invalid-keyword",
    where: /^unevaluatedItems\.json: .*(contains|\bif\b)/i,
  },
];

/** Values that toolc judges differently. */
export const DIFFERENT = [
  { reason: "formats are enforced", where: /^format\.json: .*only an annotation by default/ },
  { reason: "$schema is not read: every schema is 2020-12", where: /^vocabulary\.json: .*no validation/ },
  {
    reason:
      "unevaluatedProperties closes each branch once, and counts then, else and dependentSchemas as declared",
    where:
      /^unevaluatedProperties\.json: .*(with anyOf: when two|if\/then\/else|dependentSchemas|from if without|nested refs: all \+ a)/,
  },
  { reason: "ajv-formats does not decode Punycode", where: /^optional\/format\/hostname\.json: .*A-label/ },
  {
    reason: "ajv-formats refuses quoted and literal e-mail addresses",
    where: /email\.json: .*(quoted string|address-literal)/,
  },
  {
    reason: "ajv-formats takes ISO 8601's wider durations",
    where: /duration\.json: .*cannot appear without/,
  },
  {
    reason: "ajv-formats passes three malformed URIs",
    where: /uri\.json: .*(non-numeric port|leading zero|square brackets)/,
  },
];
