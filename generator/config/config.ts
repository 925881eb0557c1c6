import { existsSync, readdirSync } from "node:fs";
import type { JsonObject } from "../../runtime/core/json.js";
import { PROVIDERS, type Provider } from "../../runtime/core/wire.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import { foldCase } from "../ir/check-versions.js";
import { checkShape, type Shape } from "../load/check-shape.js";
import { CONFIG_FILES } from "../load/discover.js";
import { list, map, mapping, text } from "../load/shapes.js";
import type { Sources } from "../load/sources.js";
import type { DialectOverrides } from "../lower/dialects.js";
import { DIALECT_OVERRIDES_SCHEMA } from "../lower/overrides-schema.js";
import { ACCEPTED_FORMAT, type Waiver } from "./accepted-format.js";
import { BACKENDS_FORMAT, type BackendSettings, checkBackends } from "./backends.js";
import { settleFolders } from "./folders.js";
import { LINT_FORMAT, type LintConfig } from "./lint-format.js";
import { SERVE_FORMAT, type ServeSettings } from "./serve-format.js";

export const [CONFIG_FILE] = CONFIG_FILES;

export const IMPORT_EXTENSIONS = ["js", "ts", "none"] as const;
export type ImportExtension = (typeof IMPORT_EXTENSIONS)[number];

const TEST_RUNNERS = ["vitest", "jest", "node"] as const;
export type TestRunner = (typeof TEST_RUNNERS)[number];

export interface EmitterSettings {
  module: string;
  out: string;
  options?: JsonObject;
}

/** Folders are relative to the project's root, with `/` separators. */
export interface Config {
  contracts: string;
  /** `false` where they are kept elsewhere. */
  executors: string | false;
  generated: string;
  /** What executors import generated code as, if not by its path. */
  generatedPackage?: string;
  importExtension?: ImportExtension;
  sandboxes: string;
  replays: string;
  /** Whether the contract tests are generated, or for which runner. */
  tests: boolean | TestRunner;
  /** In the order of `PROVIDERS`. */
  providers: Provider[];
  rules: Partial<Record<Provider, DialectOverrides>>;
  lint: LintConfig;
  backends: Record<string, BackendSettings>;
  serve: ServeSettings;
  python: { client?: string };
  emitters: EmitterSettings[];
  accepted: Waiver[];
}

const PROVIDER: Shape = { type: "string", enum: PROVIDERS };

/** The one table from which both the checks and schemas/toolc.schema.json come. */
export const CONFIG_FORMAT = mapping("The settings of a toolc project. All are optional.", [], {
  contracts: { ...text("The folder of the contracts."), default: "contracts" },
  executors: {
    description:
      "The folder of the executors, which are yours once toolc has written their stubs. With false, it writes none.",
    anyOf: [text("A folder."), { type: "boolean", enum: [false] }],
    default: "executors",
  },
  generated: { ...text("The folder that toolc writes its output to."), default: "generated" },
  generatedPackage: {
    description:
      "The name by which executors in another package import the generated index. Default: its path.",
    type: "string",
    pattern: "^(@[\\w.~-]+/)?\\w[\\w.~-]*(/[\\w.~-]+)*$",
    patternErrorMessage: "a package's name, with or without a subpath",
    examples: ["@acme/contracts"],
  },
  importExtension: {
    description: "How relative imports end. Default: what suits the nearest tsconfig.json or deno.json.",
    type: "string",
    enum: IMPORT_EXTENSIONS,
  },
  sandboxes: {
    ...text("The folder whose index lets the generated tests run real executors."),
    default: "sandboxes",
  },
  replays: {
    ...text("The folder of the replay bundles that the generated tests keep to."),
    default: "replays",
  },
  tests: {
    description:
      "Whether to generate the contract tests, or for which runner. With true, package.json decides.",
    anyOf: [{ type: "boolean" }, { type: "string", enum: TEST_RUNNERS }],
    default: true,
  },
  providers: {
    description: "The providers to compile for. Default: all.",
    type: "array",
    items: PROVIDER,
    minItems: 1,
    uniqueItems: true,
  },
  rules: {
    description: "By provider, rules of its schema dialect that differ from those toolc ships with.",
    type: "object",
    propertyNames: PROVIDER,
    additionalProperties: DIALECT_OVERRIDES_SCHEMA as Shape,
  },
  lint: LINT_FORMAT,
  backends: BACKENDS_FORMAT,
  serve: SERVE_FORMAT,
  python: mapping("Output for agents in Python, as in { client: toolc_client }.", [], {
    client: {
      description: "The folder of a package to write: a typed client of the tasks API.",
      type: "string",
      pattern: "(^|[/\\\\])[A-Za-z_]\\w*[/\\\\]?$",
      patternErrorMessage: "a path that ends in a name that Python can import, such as app/toolc_client",
    },
  }),
  emitters: list(
    "Your own functions from the IR to files.",
    mapping("One emitter.", ["module", "out"], {
      module: text("The file whose default export it is."),
      out: text("The folder of its files."),
      options: map("Its second argument.", { description: "A value." }),
    }),
  ),
  accepted: ACCEPTED_FORMAT,
});

/** Reads toolc.yaml, if there is one. What is absent or wrong has its default. */
export function loadConfig(sources: Sources): { config: Config; findings: Finding[] } {
  const findings: Finding[] = [];
  const written = readSettings(sources, findings);
  const config: Config = {
    contracts: written.contracts ?? "contracts",
    executors: written.executors ?? "executors",
    generated: written.generated ?? "generated",
    generatedPackage: written.generatedPackage,
    importExtension: written.importExtension,
    sandboxes: written.sandboxes ?? "sandboxes",
    replays: written.replays ?? "replays",
    tests: written.tests ?? true,
    providers: PROVIDERS.filter((provider) => written.providers?.includes(provider) ?? true),
    rules: written.rules ?? {},
    lint: written.lint ?? {},
    backends: written.backends ?? {},
    serve: written.serve ?? {},
    python: written.python ?? {},
    emitters: (!hasErrors(findings) && written.emitters) || [],
    accepted: (!hasErrors(findings) && written.accepted) || [],
  };
  const file = configFile(sources);
  for (const finding of checkBackends(config.backends, file)) findings.push(finding);
  findings.push(...settleFolders(config, written, sources, file));
  return { config, findings };
}

/** The settings file's name in this project: it may end in `.yml`. */
export function configFile(sources: Sources): string {
  return CONFIG_FILES.find((file) => sources.exists(file)) ?? CONFIG_FILE;
}

const LIKE_SETTINGS = /^\.?toolc(rc(\..+)?|[.-]config(\..+)?|(\.(ya?ml|jsonc?|toml))+(\.txt)?)$/i;

function misnamedSettings(sources: Sources, file: string): Finding[] {
  const names = existsSync(sources.root) ? readdirSync(sources.root) : [];
  // On a disk that ignores case, Toolc.yaml is the file that is read.
  const isRead = (name: string): boolean =>
    name === "toolc.yml" ||
    name === file ||
    (foldCase(name) === file && !names.includes(file) && sources.exists(file));
  return names
    .filter((name) => LIKE_SETTINGS.test(name) && !isRead(name))
    .map((name) =>
      warning(
        "file-not-read",
        placeIn(name),
        `toolc reads its settings only from ${file}.`,
        `Move any settings from here to ${file}.`,
      ),
    );
}

function readSettings(sources: Sources, findings: Finding[]): Partial<Config> {
  const file = configFile(sources);
  findings.push(...misnamedSettings(sources, file));
  if (!sources.exists(file)) return {};
  if (file === CONFIG_FILE && sources.exists("toolc.yml")) {
    findings.push(
      error(
        "invalid-value",
        placeIn("toolc.yml"),
        `There is a ${CONFIG_FILE} too.`,
        "Keep one of the two files.",
      ),
    );
  }
  const { parsed } = sources.open(file);
  for (const finding of parsed.findings) if (finding.code !== "empty-file") findings.push(finding);
  return (
    (parsed.value !== undefined && checkShape(CONFIG_FORMAT, parsed.value, placeIn(file), findings)) || {}
  );
}
