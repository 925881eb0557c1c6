import type { Provider, RequestRules, StrictUsage } from "../../runtime/core/wire.js";
import type { LimitKeyword } from "../../runtime/values/describe.js";

/** What one provider accepts. The facts are from its documentation and SDKs, not from a live API. */
export interface Dialect {
  provider: Provider;
  /** When the facts were last compared with their sources. */
  asOf: string;
  toolName: NameRule;
  /** Absent: all of JSON Schema 2020-12. */
  subset?: Subset;
  /** What a property may be called where there is no `subset` to say so. */
  propertyName?: NameRule;
  /** Whether a tool is sent with a `strict` flag of its own. */
  strictFlag: boolean;
  perRequest?: StrictUsage;
  /** The most optional fields and unions, counted together, in one strict schema. */
  maxOptionalAndUnions?: number;
  takesExamples: boolean;
  /** Whether the provider can search among deferred tools. */
  toolSearch: boolean;
  request?: RequestRules;
}

export interface NameRule {
  /** Signs allowed beside ASCII letters, digits and `_`. */
  signs: string;
  /** The first character is a letter or `_`. */
  startsWithLetter: boolean;
  maxLength: number;
}

export interface Subset {
  /** Absent: any name. */
  propertyName?: NameRule;
  optionalFields: boolean;
  maps: boolean;
  tuples: boolean;
  recursion: boolean;
  typeLists: boolean;
  booleanEnums: boolean;
  defaults: boolean;
  keywords: LimitKeyword[];
  formats: string[];
  /**
   * None has lookaround, word boundaries or backreferences. `simple` also leaves out lazy and large counts, and
   * `plain` what llama.cpp cannot read.
   */
  patterns: "simple" | "regular" | "plain";
  maxMinItems?: number;
  /** Nested objects and arrays, the root included. */
  maxDepth?: number;
  maxProperties?: number;
  maxEnumValues?: number;
  /** Over property names, definition names and enum values. */
  maxCharacters?: number;
  /** For one enum of more than 250 values. */
  maxLargeEnumCharacters?: number;
}

const AS_OF = "2027-01-02";
const COMMON_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const SHORT_NAME: NameRule = { signs: "-", startsWithLetter: false, maxLength: 64 };
const CLAUDE_PROPERTY: NameRule = { signs: ".-", startsWithLetter: false, maxLength: 64 };
const USUAL_REQUEST: RequestRules = { forcedChoice: true, errorFlag: true };

const OPENAI: Omit<Dialect, "provider"> & { subset: Subset } = {
  asOf: AS_OF,
  toolName: SHORT_NAME,
  strictFlag: true,
  takesExamples: false,
  toolSearch: true,
  request: USUAL_REQUEST,
  subset: {
    optionalFields: false,
    maps: false,
    tuples: false,
    recursion: true,
    typeLists: true,
    booleanEnums: true,
    // Sources disagree on defaults and string lengths, so both go into the description.
    defaults: false,
    keywords: [
      "minimum",
      "maximum",
      "exclusiveMinimum",
      "exclusiveMaximum",
      "multipleOf",
      "pattern",
      "format",
      "minItems",
      "maxItems",
    ],
    formats: COMMON_FORMATS,
    patterns: "regular",
    maxDepth: 10,
    maxProperties: 5000,
    maxEnumValues: 1000,
    maxCharacters: 120_000,
    maxLargeEnumCharacters: 15_000,
  },
};

const CLAUDE_SUBSET: Subset = {
  propertyName: CLAUDE_PROPERTY,
  optionalFields: true,
  maps: false,
  tuples: false,
  recursion: false,
  typeLists: false,
  booleanEnums: true,
  defaults: true,
  keywords: ["pattern", "format", "minItems"],
  formats: [...COMMON_FORMATS, "uri"],
  patterns: "simple",
  maxMinItems: 1,
};

const CLAUDE_QUOTA: StrictUsage = { tools: 20, optionalFields: 24, unions: 16 };

const CLAUDE: Omit<Dialect, "provider"> = {
  asOf: AS_OF,
  // Some copies of the documentation say 128.
  toolName: SHORT_NAME,
  subset: CLAUDE_SUBSET,
  strictFlag: true,
  perRequest: CLAUDE_QUOTA,
  // The limit is not published. One schema is recorded as refused with 16 unions, and reported so with 11 optional fields.
  maxOptionalAndUnions: 10,
  takesExamples: true,
  toolSearch: true,
  // Recent models answer a forced choice with a 400.
  request: { ...USUAL_REQUEST, forcedChoice: false },
};

const GEMINI: Omit<Dialect, "provider"> = {
  asOf: AS_OF,
  toolName: { signs: ".:-", startsWithLetter: true, maxLength: 128 },
  strictFlag: false,
  takesExamples: false,
  toolSearch: true,
  request: USUAL_REQUEST,
  subset: {
    propertyName: { signs: "", startsWithLetter: true, maxLength: 64 },
    optionalFields: true,
    maps: true,
    tuples: true,
    // Gemini unrolls recursion to a depth that it does not state, which would lose deeper values.
    recursion: false,
    typeLists: false,
    booleanEnums: false,
    defaults: false,
    keywords: ["minimum", "maximum", "format", "minItems", "maxItems"],
    formats: ["date-time", "date", "time"],
    patterns: "simple",
  },
};

export const DIALECTS: Readonly<Record<Provider, Dialect>> = {
  openai: { provider: "openai", ...OPENAI },
  "openai-chat": {
    provider: "openai-chat",
    ...OPENAI,
    // Most local servers speak this API.
    subset: { ...OPENAI.subset, patterns: "plain" },
    toolSearch: false,
    request: { ...USUAL_REQUEST, maxTools: 128 },
  },
  anthropic: { provider: "anthropic", ...CLAUDE },
  gemini: {
    provider: "gemini",
    ...GEMINI,
    toolSearch: false,
    // The Gemini API needs the flag for its own tools. Vertex AI refuses it.
    request: { ...USUAL_REQUEST, maxTools: 512, serverToolsFlag: true },
  },
  "gemini-interactions": { provider: "gemini-interactions", ...GEMINI },
  bedrock: {
    provider: "bedrock",
    ...CLAUDE,
    subset: { ...CLAUDE_SUBSET, keywords: ["format", "minItems"] },
    // Nova and the newer Claude models refuse the flag.
    strictFlag: false,
    takesExamples: false,
    toolSearch: false,
  },
  mcp: {
    provider: "mcp",
    asOf: AS_OF,
    toolName: { signs: ".-", startsWithLetter: false, maxLength: 128 },
    // MCP takes any name, but clients pass schemas on to Claude, where one illegal name fails the request.
    propertyName: CLAUDE_PROPERTY,
    strictFlag: false,
    takesExamples: false,
    toolSearch: false,
  },
};

/** What `toolc.yaml` may change. The rules of the subset and of requests are written beside the others. */
export interface DialectOverrides
  extends Partial<Omit<Subset, "propertyName">>,
    Partial<RequestRules>,
    Partial<Pick<Dialect, "strictFlag" | "maxOptionalAndUnions" | "takesExamples" | "toolSearch">> {
  toolName?: Partial<NameRule>;
  propertyName?: Partial<NameRule>;
  perRequest?: Partial<StrictUsage>;
}

export function dialectFor(provider: Provider, overrides: DialectOverrides = {}): Dialect {
  const base = DIALECTS[provider];
  const {
    toolName,
    propertyName,
    perRequest,
    strictFlag = base.strictFlag,
    maxOptionalAndUnions = base.maxOptionalAndUnions,
    takesExamples = base.takesExamples,
    toolSearch = true,
    forcedChoice,
    // Projects turn off Bedrock's `strictFlag` for a model that takes neither field.
    errorFlag = provider === "bedrock" ? overrides.strictFlag : undefined,
    maxTools,
    serverToolsFlag,
    ...rules
  } = overrides;
  const dialect: Dialect = {
    ...base,
    toolName: { ...base.toolName, ...toolName },
    strictFlag,
    maxOptionalAndUnions,
    takesExamples,
    toolSearch: toolSearch && base.toolSearch,
  };
  if (perRequest) dialect.perRequest = { ...CLAUDE_QUOTA, ...perRequest };
  if (base.subset) dialect.subset = { ...base.subset, ...rules };
  if (propertyName) {
    const named = dialect.subset ?? dialect;
    named.propertyName = { ...SHORT_NAME, ...named.propertyName, ...propertyName };
  }
  if (base.request) {
    const given = Object.entries({ forcedChoice, errorFlag, maxTools, serverToolsFlag });
    dialect.request = {
      ...base.request,
      ...Object.fromEntries(given.filter(([, rule]) => rule !== undefined)),
    };
  }
  return dialect;
}
