import { readArguments } from "./arguments/read.js";
import { checkGeneratedFormat } from "./core/generated-format.js";
import type { Issue } from "./core/issue.js";
import type { JsonObject, Place } from "./core/json.js";
import type { Tool, ToolVersion, VersionValidators } from "./core/tool.js";
import { PROVIDERS } from "./core/wire.js";
import { DEFAULT_LIMITS } from "./gateway/api/settings.js";
import { parsePlace } from "./values/path.js";
import { toJsonSchema } from "./values/to-json-schema.js";
import { createValidator } from "./values/validator.js";

const DRAFTS = ["draft-2020-12", "draft-07"];

interface StandardIssue {
  message: string;
  path?: Place;
}

type Converter = (options: { readonly target: string }) => JsonObject;

/** A Standard Schema with Standard JSON Schema: https://standardschema.dev */
export interface InputSchema<Input> {
  /** The tool's, as a model is shown it. */
  readonly description: string;
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: "toolc";
    readonly validate: (value: unknown) => { value: Input; issues?: undefined } | { issues: StandardIssue[] };
    readonly jsonSchema: { readonly input: Converter; readonly output: Converter };
    /** Carries the type; never set. */
    readonly types?: { readonly input: Input; readonly output: Input };
  };
}

/** Loads a tool, and answers its newest input as a schema that reads a value exactly as the gateway does. */
export async function inputSchema<Input>(tool: Tool<Input>): Promise<InputSchema<Input>> {
  checkGeneratedFormat(tool);
  const { definition } = await tool.load();
  const { validators } = await definition.loadValidators();
  const version = definition.versions.at(-1) as ToolVersion;
  const validator = createValidator(version.input, (validators.at(-1) as VersionValidators).input);
  const form = { version, later: [], validator };

  const convert: Converter = ({ target }) => {
    if (!DRAFTS.includes(target))
      throw new TypeError(`toolc writes JSON Schema as ${DRAFTS.join(" or ")}, not as ${target}.`);
    // Frameworks change what they get, and enums and defaults would be the contract's own arrays.
    return structuredClone({
      type: "object",
      ...toJsonSchema(version.input, { draft7: target === "draft-07" }),
    });
  };
  // MCP's comes last, since it calls other tools by their versioned names.
  const [wire] = PROVIDERS.flatMap((provider) => version.wire[provider] ?? []);
  return {
    description: wire?.description ?? "",
    "~standard": {
      version: 1,
      vendor: "toolc",
      validate(value) {
        const read = readArguments(form, value, DEFAULT_LIMITS);
        if (!("failure" in read)) return { value: read.input as Input };
        const { issues, message } = read.failure;
        return { issues: issues.length > 0 ? issues.map(toStandard) : [{ message }] };
      },
      jsonSchema: { input: convert, output: convert },
    },
  };
}

function toStandard({ path, problem, expected, suggestion }: Issue): StandardIssue {
  const parts = [problem, expected && `expected ${expected}`, suggestion && `did you mean ${suggestion}?`];
  return { message: parts.filter(Boolean).join("; "), path: parsePlace(path) };
}
