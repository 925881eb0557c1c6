import {
  ERROR_KINDS,
  type ErrorKind,
  IDEMPOTENCY_CLASSES,
  type IdempotencyClass,
  OVERFLOWS,
  type ResultPolicy,
  SCOPES,
  type Scope,
} from "../../runtime/core/contract.js";
import type { Json, JsonObject } from "../../runtime/core/json.js";
import { PROVIDERS, type Provider } from "../../runtime/core/wire.js";
import { MAX_OUTPUT_BYTES, MIN_RESULT_BYTES } from "../../runtime/values/limits.js";
import { BINDING_FORMAT, type WrittenBinding } from "./binding-format.js";
import type { Shape } from "./check-shape.js";
import { choice, either, flag, list, mapping, text } from "./shapes.js";

/** A list in which the items that were wrong have left holes, so that the others keep their index. */
type Items<Item> = (Item | undefined)[];

/** What `checkShape` leaves of a contract file. */
export interface WrittenContract {
  name?: string;
  version?: number;
  purpose?: string;
  useWhen?: Items<string>;
  notFor?: Items<string | { case: string; use?: string }>;
  doesNotReturn?: string;
  formerly?: Items<string>;
  title?: string;
  tags?: Items<string>;
  owner?: string;
  deprecated?: boolean | string;
  annotations?: JsonObject;
  idempotency?: IdempotencyClass | WrittenIdempotency;
  dependsOn?: Items<string | { tool: string | Items<string>; required?: boolean }>;
  parallel?: boolean;
  approval?: "none" | "required";
  timeout?: string;
  retry?: { attempts: number };
  backend?: WrittenBinding;
  definition?: { maxBytes?: number };
  input?: Json;
  output?: Json;
  attachments?: Items<string>;
  result?: ResultPolicy;
  defer?: boolean;
  providerOptions?: Partial<Record<Provider, JsonObject>>;
  errors?: Record<
    string,
    { kind: ErrorKind; message: string; repair?: string; stop?: boolean; status?: number }
  >;
  examples?: Items<{ ask?: string; input: Json; output?: Json }>;
  changes?: Items<WrittenChange>;
  [extension: `x-${string}`]: Json;
}

export interface WrittenIdempotency {
  class: IdempotencyClass;
  key?: Items<string>;
  scope?: Scope;
  statusTool?: string;
  resend?: boolean;
  assumed?: boolean;
}

export interface WrittenChange {
  in?: "input" | "output";
  rename?: { from: string; to: string };
  set?: { field: string; value: Json };
  drop?: string;
  map?: { field: string; values: JsonObject };
  convert?: string;
  narrow?: string;
}

export const DEFAULT_TIMEOUT = "30s";
export const DEFAULT_ATTEMPTS = 3;
export const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)$/;

const path = (description: string): Shape =>
  text(`${description} A path: a.b, a[] (items), a.* (a map's values) or . (the whole).`);

const CLASS = choice(
  "What a second run does. read_only changes nothing, idempotent_write leaves the same state, repeatable_write acts again and every repeat is meant, and non_idempotent_write acts again, so a repeat is checked first.",
  IDEMPOTENCY_CLASSES,
);

const IDEMPOTENCY = mapping("The class, and how a repeated action is recognised.", ["class"], {
  class: CLASS,
  key: {
    ...list("The input fields that identify the action. Non-idempotent writes only.", path("A field.")),
    minItems: 1,
    uniqueItems: true,
  },
  scope: choice(
    "How far a repeated action is recognised. Non-idempotent writes only. Default: task, or conversation where there is a key. principal needs a key.",
    SCOPES,
  ),
  statusTool: text("A read-only tool, named to the model when the outcome of a write is unknown."),
  resend: {
    ...flag(
      "The backend honours ctx.idempotencyKey, so a call whose outcome is unknown is sent again under its key. Non-idempotent writes only.",
    ),
    default: false,
  },
  assumed: { ...flag("The class is a guess. Remove this once you have checked it."), default: false },
});

const DEPENDENCY = either(
  "A tool that comes before this one.",
  text("A tool that runs first when both are in one turn."),
  mapping("A tool that runs first, and may be required.", ["tool"], {
    tool: either("The tool, or a list of which any one will do.", text("A tool's name."), {
      ...list("Any one of these.", text("A tool's name.")),
      minItems: 1,
      uniqueItems: true,
    }),
    required: { ...flag("The tool must have succeeded in this conversation."), default: false },
  }),
);

const ERROR = mapping(
  "An error that the executor raises with ctx.fail, having changed nothing.",
  ["kind", "message"],
  {
    kind: choice(
      "The kind of failure. Only TEMPORARY_UNAVAILABLE is retried; NOT_AUTHORIZED ends the task.",
      ERROR_KINDS,
    ),
    message: text("What went wrong, in words for the application's user."),
    repair: text("What the model should change before it calls again. Left out, the error is terminal."),
    stop: { ...flag("End the task too."), default: false },
    status: {
      description: "The HTTP status with which the backend gives this error.",
      type: "integer",
      minimum: 400,
      maximum: 499,
    },
  },
);

const CHANGE = mapping("One step: rename, set, drop, map, convert or narrow.", [], {
  rename: mapping("The field has a new name or place.", ["from", "to"], {
    from: path("The field in the previous version."),
    to: path("The field in this version."),
  }),
  set: mapping("A new field; old calls get this value.", ["field", "value"], {
    field: path("The new field."),
    value: { description: "The value that old calls get." },
  }),
  drop: path("The field is gone, and old calls may lose it."),
  map: mapping("Enum members have new spellings.", ["field", "values"], {
    field: path("The field whose members changed."),
    values: { description: "Each old member with its new spelling.", type: "object", minProperties: 1 },
  }),
  convert: path("A function that you write converts this field."),
  narrow: path("Some old values of this field are now refused, on purpose."),
  in: {
    ...choice("Whether the step is for the input, or runs backwards for the result.", ["input", "output"]),
    default: "input",
  },
});

export const ANNOTATIONS: Shape = {
  description: "MCP's annotations. Clients may show them or act on them; the gateway does not.",
  type: "object",
  properties: {
    title: text("The tool's name for people, for clients that do not read `title`."),
    readOnlyHint: flag("Follows from the class: true for read_only."),
    idempotentHint: flag("Follows from the class: true for read_only and idempotent_write."),
    destructiveHint: flag("false says that a write only adds. Default: true for writes."),
    openWorldHint: flag("false says that the tool stays inside one closed system. Default: true."),
  },
};

const CONTRACT_KEYS = mapping(
  "One version of one tool.",
  ["name", "version", "purpose", "idempotency", "input"],
  {
    name: {
      description: "The tool's name, the same in every version, such as refund_payment.",
      type: "string",
      pattern: "^(?!\\s)[^\\u0000-\\u001f\\u007f-\\u009f\\u2028\\u2029]{1,128}(?<!\\s)$",
      patternErrorMessage: "one line of 1 to 128 characters with no space at either end",
    },
    formerly: list("The tool's earlier names, oldest first. `toolc rename` writes it.", text("A name.")),
    version: {
      description: "Versions are whole numbers: 1, 2, 3 and so on, with no gaps.",
      type: "integer",
      minimum: 1,
    },
    purpose: text("What the tool does. The model reads this first."),
    useWhen: list("The situations that call for this tool.", text("One situation.")),
    notFor: list(
      "Situations that seem to call for this tool, but do not.",
      either(
        "One situation.",
        text("A situation with no alternative."),
        mapping("A situation and the tool for it.", ["case"], {
          case: text("The situation."),
          use: text("The tool to use instead."),
        }),
      ),
    ),
    doesNotReturn: text("What the model might expect in the result, but will not get."),
    title: text("The tool's name for people, such as Refund a payment."),
    tags: {
      ...list("Labels by which a task selects tools, and people find them.", text("One label.")),
      uniqueItems: true,
    },
    owner: text("The team or person who answers for the tool."),
    deprecated: either(
      "The tool is on its way out: true, or text that says why or what to use instead. It still runs.",
      flag("Whether the tool is on its way out."),
      text("Why, or what to use instead."),
    ),
    annotations: ANNOTATIONS,
    idempotency: either(CLASS.description as string, CLASS, IDEMPOTENCY),
    dependsOn: list("Tools that come before this one.", DEPENDENCY),
    parallel: flag(
      "Whether calls may overlap with their neighbours. Default: true for reads, false for writes.",
    ),
    approval: {
      ...choice("Whether a person must approve each call.", ["none", "required"]),
      default: "none",
    },
    timeout: {
      description: "How long one attempt may take.",
      type: "string",
      pattern: DURATION.source,
      patternErrorMessage: "a duration with a unit (ms, s, m or h)",
      default: DEFAULT_TIMEOUT,
      examples: ["10s", "500ms", "2m"],
    },
    retry: mapping("Retries after an error of the kind TEMPORARY_UNAVAILABLE.", ["attempts"], {
      attempts: {
        description:
          "Attempts in all, the first included. A repeatable write always has 1, as does a non-idempotent write without resend.",
        type: "integer",
        minimum: 1,
        maximum: 100,
        default: DEFAULT_ATTEMPTS,
      },
    }),
    backend: BINDING_FORMAT,
    definition: mapping(
      "How much of the tool's definition the model gets. Every call is checked in full.",
      [],
      {
        maxBytes: {
          description:
            "The size to aim at. Past it, shared parts are written once and optional ones compactly.",
          type: "integer",
          minimum: 256,
        },
      },
    ),
    input: {
      description: "JSON Schema 2020-12 of the arguments; `{ type: object }` if there are none.",
      $ref: "#/definitions/schema",
    },
    output: {
      description: "JSON Schema 2020-12 of the result. Left out: any JSON.",
      $ref: "#/definitions/schema",
    },
    attachments: {
      ...list("The media types that the executor may give ctx.attach.", {
        description: "A media type; * stands for any type or subtype.",
        type: "string",
        pattern: "^(\\*/\\*|[\\w.+-]+/(\\*|[\\w.+-]+))$",
        patternErrorMessage: "a media type such as application/pdf or image/*",
      }),
      minItems: 1,
      uniqueItems: true,
    },
    result: mapping("How much of a result the model gets. The application gets all of it.", [], {
      maxBytes: {
        description: "The size of the text that the model gets. Default: the gateway's limits.resultBytes.",
        type: "integer",
        minimum: MIN_RESULT_BYTES,
        maximum: MAX_OUTPUT_BYTES,
      },
      overflow: {
        ...choice("Whether a longer result is cut, with a note of what is missing, or refused.", OVERFLOWS),
        default: "cut",
      },
      check: {
        ...flag(
          "Whether a result must fit `output`. With false, `output` only describes, and nothing is dropped.",
        ),
        default: true,
      },
    }),
    defer: {
      ...flag("Leave the tool to the provider's own tool search, where it has one."),
      default: false,
    },
    providerOptions: {
      description: "Keys that are merged into one provider's entry for the tool.",
      type: "object",
      propertyNames: { enum: PROVIDERS },
      additionalProperties: { description: "The keys for this provider.", type: "object" },
    },
    errors: {
      description: "The errors that the executor may raise, by code.",
      type: "object",
      propertyNames: {
        pattern: "^[A-Za-z][A-Za-z0-9_.-]{0,63}$",
        patternErrorMessage:
          "a code such as AMOUNT_TOO_HIGH: a letter, then up to 63 letters, digits, `_`, `.` or `-`",
      },
      additionalProperties: ERROR,
    },
    examples: list(
      "Valid calls, shown to the model where its provider takes them.",
      mapping("One call.", ["input"], {
        ask: text(
          "What a user says to get this call. The example is then a case of `toolc eval`, and is not shown.",
        ),
        input: { description: "Its arguments." },
        output: { description: "Its result." },
      }),
    ),
    changes: list("The steps by which the previous version becomes this one, in order.", CHANGE),
  },
);

/** The one table from which both the checks and schemas/contract.schema.json come. */
export const CONTRACT_FORMAT: Shape = {
  ...CONTRACT_KEYS,
  patternProperties: { "^x-": { description: "A key of your own, with any value." } },
};
