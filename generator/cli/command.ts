import type { ArgumentsCamelCase, Argv } from "yargs";

export const EXIT = {
  /** Warnings are allowed. */
  clean: 0,
  /** Errors in the user's files. */
  errors: 1,
  /** Wrong usage, or a failure of toolc. */
  failure: 2,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** What each file in `commands/` exports as `command`. */
export interface Command<Options = object> {
  options(parser: Argv): Argv<Options>;
  run(args: ArgumentsCamelCase<Options>): Promise<ExitCode>;
}

/** Infers the type of a command's arguments from its options. */
export function defineCommand<Options>(command: Command<Options>): Command<Options> {
  return command;
}
