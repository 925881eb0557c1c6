import type { Provider, StrictUsage } from "../../runtime/core/wire.js";
import type { LimitKeyword } from "../../runtime/values/describe.js";

/** What one provider accepts. The facts are from its documentation and SDKs, not from a live API. */
export interface Dialect {
  provider: Provider;
  /** When the facts were last compared with their sources. */
  asOf: string;
  toolName: NameRule;
  /** Absent: all of JSON Schema 2020-12. */
  subset?: Subset;
  /** Whether a tool is sent with a `strict` flag of its own. */
  strictFlag: boolean;
  perRequest?: StrictUsage;
  takesExamples: boolean;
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
  /** `simple` also leaves out word boundaries and large counts. Neither has lookaround or backreferences. */
  patterns: "simple" | "regular";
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

const OPENAI: Omit<Dialect, "provider"> = {
  asOf: AS_OF,
  toolName: SHORT_NAME,
  strictFlag: true,
  takesExamples: false,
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
  propertyName: { signs: ".-", startsWithLetter: false, maxLength: 64 },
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

const CLAUDE_REQUEST: StrictUsage = { tools: 20, optionalFields: 24, unions: 16 };

const GEMINI: Omit<Dialect, "provider"> = {
  asOf: AS_OF,
  toolName: { signs: ".:-", startsWithLetter: true, maxLength: 128 },
  strictFlag: false,
  takesExamples: false,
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
  "openai-chat": { provider: "openai-chat", ...OPENAI },
  anthropic: {
    provider: "anthropic",
    asOf: AS_OF,
    // Some copies of the documentation say 128.
    toolName: SHORT_NAME,
    subset: CLAUDE_SUBSET,
    strictFlag: true,
    perRequest: CLAUDE_REQUEST,
    takesExamples: true,
  },
  gemini: { provider: "gemini", ...GEMINI },
  "gemini-interactions": { provider: "gemini-interactions", ...GEMINI },
  bedrock: {
    provider: "bedrock",
    asOf: AS_OF,
    toolName: SHORT_NAME,
    subset: { ...CLAUDE_SUBSET, keywords: ["format", "minItems"] },
    strictFlag: true,
    perRequest: CLAUDE_REQUEST,
    takesExamples: false,
  },
  mcp: {
    provider: "mcp",
    asOf: AS_OF,
    toolName: { signs: ".-", startsWithLetter: false, maxLength: 128 },
    strictFlag: false,
    takesExamples: false,
  },
};

/** What `toolc.yaml` may change. The subset's rules are written beside the others; MCP has none. */
export interface DialectOverrides extends Partial<Omit<Subset, "propertyName">> {
  toolName?: Partial<NameRule>;
  propertyName?: Partial<NameRule>;
  strictFlag?: boolean;
  perRequest?: Partial<StrictUsage>;
  takesExamples?: boolean;
}

export function dialectFor(provider: Provider, overrides: DialectOverrides = {}): Dialect {
  const base = DIALECTS[provider];
  const { toolName, propertyName, strictFlag, perRequest, takesExamples, ...rules } = overrides;
  const dialect = {
    ...base,
    toolName: { ...base.toolName, ...toolName },
    strictFlag: strictFlag ?? base.strictFlag,
    takesExamples: takesExamples ?? base.takesExamples,
  };
  if (perRequest) dialect.perRequest = { ...CLAUDE_REQUEST, ...perRequest };
  if (base.subset) {
    const subset = { ...base.subset, ...rules };
    if (propertyName) subset.propertyName = { ...SHORT_NAME, ...subset.propertyName, ...propertyName };
    dialect.subset = subset;
  }
  return dialect;
}
