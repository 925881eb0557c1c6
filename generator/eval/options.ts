import { isObject, type JsonObject } from "../../runtime/core/json.js";
import { MODEL_APIS } from "../../runtime/providers/protocols.js";
import type { ModelProvider } from "../../runtime/providers/types.js";
import type { ProjectOptions } from "../compile/project.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";

export interface EvalOptions extends ProjectOptions {
  provider: ModelProvider;
  model: string;
  /** Files of cases, or folders of them. Default: `evals/`, and the contracts' examples that have an `ask`. */
  paths?: readonly string[];
  /** Default: the provider's own variable, or else its public address. */
  baseUrl?: string;
  /** The system prompt of each case that has none. */
  system?: string;
  /** Merged into each request, as in `{ temperature: 0 }`. */
  params?: JsonObject;
  /** How often each case is run. Default: 1. */
  repeat?: number;
  /** A git revision, or the root of a copy of the project, whose contracts get the same cases. */
  against?: string;
  /** The least share of runs that must pass, from 0 to 1. */
  min?: number;
  /** How many requests may be under way. Default: 4. */
  concurrency?: number;
  /** The folder of recorded answers, or false for none. Default: `.toolc/answers`. */
  cache?: string | false;
  /** Where keys are read. Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  onProgress?(done: number, total: number): void;
}

const MAX_COUNT = 1000;

export function checkOptions({
  provider,
  model,
  params = {},
  repeat = 1,
  concurrency = 1,
  min = 0,
}: EvalOptions): void {
  if (!MODEL_APIS.includes(provider)) throw unknownName("provider", provider, MODEL_APIS);
  if (!model?.trim()) throw new UsageError("--model must name a model.");
  for (const [name, value] of Object.entries({ repeat, concurrency }))
    if (!Number.isInteger(value) || value < 1 || value > MAX_COUNT)
      throw new UsageError(`--${name} must be a whole number from 1 to ${MAX_COUNT}.`);
  if (!(min >= 0 && min <= 1)) throw new UsageError("--min must be a share from 0 to 1, such as 0.9.");
  if (!isObject(params))
    throw new UsageError(`--params must be a JSON object, such as '{"temperature": 0}'.`);
  if (params.stream) throw new UsageError("--params cannot ask for a stream: answers are recorded whole.");
}
