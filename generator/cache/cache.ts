import { digest } from "./digest.js";

export type Entry = [inputs: string, result: unknown];

/**
 * Everything that a result depends on, as JSON, and as it is now. It is given the result because some
 * inputs, such as the files that `$ref` led to, are known only once the work has been done.
 */
export type InputsOf<Result> = (result: Result) => unknown;

/** The results of the previous build, by name, and those of this one. A result must be plain JSON. */
export class Cache {
  /** What this build has used, and so all that the next one is given. */
  readonly current = new Map<string, Entry>();
  private hasNews = false;

  constructor(private readonly previous: ReadonlyMap<string, Entry> = new Map()) {}

  get hasChanged(): boolean {
    return this.hasNews || this.current.size !== this.previous.size;
  }

  /** The previous build's result, if none of its inputs has changed. */
  recall<Result>(name: string, inputsOf: InputsOf<Result>): Result | undefined {
    const entry = this.previous.get(name);
    if (entry === undefined) return undefined;
    const result = entry[1] as Result;
    if (entry[0] !== digest(JSON.stringify(inputsOf(result)))) return undefined;
    this.current.set(name, entry);
    return result;
  }

  keep<Result>(name: string, inputsOf: InputsOf<Result>, result: Result): Result {
    this.current.set(name, [digest(JSON.stringify(inputsOf(result))), result]);
    this.hasNews = true;
    return result;
  }

  /** Does the work unless its result can be recalled. */
  remember<Result>(name: string, inputsOf: InputsOf<Result>, work: () => Result): Result {
    return this.recall(name, inputsOf) ?? this.keep(name, inputsOf, work());
  }
}
