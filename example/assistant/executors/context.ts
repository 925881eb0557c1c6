/** What the application gives to `gateway.task` as `context`. */
export interface Context {
  /** The folder that the assistant works in. */
  root: string;
  /** The command that starts Chromium, with any flags. */
  browser?: readonly [program: string, ...flags: string[]] | undefined;
}
