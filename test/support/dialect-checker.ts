// What each provider's strict mode accepts, written from the providers' rules. It shares nothing with the lowering.

const NINE_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const EVERYWHERE = [
  "type",
  "description",
  "enum",
  "anyOf",
  "properties",
  "required",
  "additionalProperties",
  "items",
];
const CLAUDE = {
  toolName: /^[A-Za-z0-9_-]{1,64}$/,
  propertyName: /^[A-Za-z0-9_.-]{1,64}$/,
  keywords: [...EVERYWHERE, "default", "format", "minItems"],
  formats: [...NINE_FORMATS, "uri"],
  closed: true,
  mostMinItems: 1,
};
const OPENAI = {
  toolName: /^[A-Za-z0-9_-]{1,64}$/,
  keywords: [
    ...EVERYWHERE,
    "$ref",
    "$defs",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
  ].concat(["multipleOf", "pattern", "format", "minItems", "maxItems"]),
  formats: NINE_FORMATS,
  badPattern: /\(\?<?[=!]/,
  closed: true,
  allRequired: true,
  typeLists: true,
  most: { depth: 10, properties: 5000, enumValues: 1000, characters: 120_000 },
};
const GEMINI = {
  toolName: /^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$/,
  propertyName: /^[A-Za-z_][A-Za-z0-9_]{0,63}$/,
  keywords: [...EVERYWHERE, "prefixItems", "minimum", "maximum", "format", "minItems", "maxItems"],
  formats: ["date-time", "date", "time"],
  enumTypes: ["string", "number"],
};
const RULES = {
  openai: OPENAI,
  "openai-chat": OPENAI,
  anthropic: {
    ...CLAUDE,
    keywords: [...CLAUDE.keywords, "pattern"],
    badPattern: /\(\?<?[=!]|(?<!\\)\\[1-9bB]/,
  },
  bedrock: CLAUDE,
  gemini: GEMINI,
  "gemini-interactions": GEMINI,
  // MCP clients pass schemas on to Claude.
  mcp: { toolName: /^[A-Za-z0-9_.-]{1,128}$/, propertyName: CLAUDE.propertyName },
};

function* nodesOf(node, at = "#", depth = 0) {
  const level = depth + Number([node.type].flat().some((type) => type === "object" || type === "array"));
  yield { node, at, level };
  for (const [name, child] of Object.entries(node.properties ?? {}))
    yield* nodesOf(child, `${at}/${name}`, level);
  for (const [name, child] of Object.entries(node.$defs ?? {}))
    yield* nodesOf(child, `${at}/$defs/${name}`, 1);
  for (const child of [
    ...(node.anyOf ?? []),
    ...(node.oneOf ?? []),
    ...(node.prefixItems ?? []),
    node.items,
    node.additionalProperties,
  ]) {
    if (typeof child === "object") yield* nodesOf(child, `${at}/*`, level);
  }
}

function* faultsOfNode(rules, node, root) {
  const names = Object.keys(node.properties ?? {});
  for (const name of names) if (rules.propertyName?.test(name) === false) yield `property name ${name}`;
  if (!rules.keywords) return;
  const keys = Object.keys(node);
  for (const key of keys) if (!rules.keywords.includes(key)) yield `keyword ${key}`;
  if (node.$ref && (keys.length > 1 || !root.$defs?.[node.$ref.replace("#/$defs/", "")])) yield "bad $ref";
  if (!node.type && !node.anyOf && !node.$ref) yield "no type";
  if (node.anyOf && (node.type || node.properties)) yield "anyOf beside a type";
  if (Array.isArray(node.type) && (!rules.typeLists || node.enum)) yield "list of types";
  if (node.format && !rules.formats.includes(node.format)) yield `format ${node.format}`;
  if (node.pattern && rules.badPattern.test(node.pattern)) yield "pattern";
  if (node.minItems > (rules.mostMinItems ?? Infinity)) yield "minItems";
  if (node.type === "array" && typeof node.items !== "object") yield "no items";
  const enumTypes = rules.enumTypes ?? ["string", "number", "boolean"];
  if (node.enum?.some((member) => !enumTypes.includes(typeof member))) yield "enum member";
  if (rules.most && node.enum?.length > 250 && node.enum.join("").length > 15_000) yield "long enum";
  if (node.type !== "object") return;
  if (rules.closed && node.additionalProperties !== false) yield "open object";
  if (rules.allRequired && names.some((name) => !node.required?.includes(name))) yield "optional property";
  if (node.required?.some((name) => !names.includes(name))) yield "undeclared required name";
}

/** Every reason for which the provider would refuse this tool. */
export function faultsOfTool(provider, { name, description, schema }) {
  const rules = RULES[provider];
  const faults = [];
  if (!rules.toolName.test(name)) faults.push("tool name");
  if (!description) faults.push("no description");
  if (schema.type !== "object" || schema.anyOf || schema.oneOf || schema.allOf) faults.push("root");
  const sums = { depth: 0, properties: 0, enumValues: 0, characters: 0 };
  for (const { node, at, level } of nodesOf(schema)) {
    for (const fault of faultsOfNode(rules, node, schema)) faults.push(`${at}: ${fault}`);
    const names = Object.keys(node.properties ?? {});
    sums.depth = Math.max(sums.depth, level);
    sums.properties += names.length;
    sums.enumValues += node.enum?.length ?? 0;
    sums.characters += [...names, ...Object.keys(node.$defs ?? {}), ...(node.enum ?? [])].join("").length;
  }
  for (const [what, most] of Object.entries(rules.most ?? {}))
    if (sums[what] > most) faults.push(`too much: ${what}`);
  return faults;
}

function choicesIn(schemas) {
  const nodes = schemas.flatMap((schema) => [...nodesOf(schema)].map(({ node }) => node));
  const optional = nodes.flatMap((node) =>
    Object.keys(node.properties ?? {}).filter((name) => !node.required?.includes(name)),
  );
  const unions = nodes.filter((node) => node.anyOf || Array.isArray(node.type));
  return { optional: optional.length, unions: unions.length };
}

/** Schemas are reported as "too complex for compilation" from 11 optional fields. */
export function isRiskyForClaude(schema) {
  const { optional, unions } = choicesIn([schema]);
  return optional + unions >= 11;
}

/** The limits that Anthropic puts on the strict tools of a request. */
export function faultsOfAnthropicRequest(tools) {
  const schemas = tools.filter((tool) => tool.strict).map((tool) => tool.input_schema);
  const { optional, unions } = choicesIn(schemas);
  return [
    schemas.length > 20 && "tools",
    optional > 24 && "optional",
    unions > 16 && "unions",
    schemas.some(isRiskyForClaude) && "too complex",
  ].filter(Boolean);
}
