import yargs, { type Argv } from "yargs";
import manifest from "../../package.json" with { type: "json" };
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import { EXIT, type ExitCode } from "./command.js";
import { COMMANDS } from "./registry.js";

const MAX_HELP_WIDTH = 110;

/** Parses the arguments and runs the command that they name. Wrong usage throws a `UsageError`. */
export async function runCommand(args: string[]): Promise<ExitCode> {
  let exitCode: ExitCode = EXIT.clean;
  const parser: Argv = yargs(args)
    .scriptName("toolc")
    .usage("Compile LLM tool contracts.\n\nUsage: $0 <command> [options]")
    .parserConfiguration({ "parse-positional-numbers": false, "dot-notation": false, "populate--": true })
    .locale("en")
    .version(manifest.version)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns || MAX_HELP_WIDTH, MAX_HELP_WIDTH))
    .demandCommand(1, "Name a command.")
    .strict()
    .check((parsed) => {
      const { key, array } = optionsOf(parser);
      const repeated = Object.keys(key).find((name) => Array.isArray(parsed[name]) && !array.includes(name));
      return repeated === undefined || `"--${repeated}" is given more than once.`;
    })
    .exitProcess(false)
    .fail((message, error) => {
      if (error instanceof Error && error.name !== "YError") throw error;
      throw explain(message, args, parser);
    });

  for (const { usage, summary, load } of COMMANDS) {
    parser.command(
      usage,
      summary,
      async (commandParser) => (await load()).command.options(commandParser),
      async (parsed) => {
        exitCode = await (await load()).command.run(parsed);
      },
    );
  }
  await parser.parseAsync();
  return exitCode;
}

function explain(message: string, args: string[], parser: Argv): UsageError {
  const names = COMMANDS.map(({ usage }) => usage.split(" ")[0] as string);
  const [first = "-"] = args;
  if (!first.startsWith("-") && !names.includes(first)) return unknownName("command", first, names);

  const known = Object.keys(optionsOf(parser).key);
  const flags = known.filter((name) => name.length > 1).map((name) => `--${name}`);
  const unknown = args
    .map((arg) => arg.replace(/^--no-/, "--").split("=")[0] as string)
    .find((arg) => /^--./.test(arg) && !flags.includes(arg));
  if (unknown !== undefined) return unknownName("option", unknown, flags);
  return new UsageError(
    `${message}\nRun "toolc ${names.includes(first) ? `${first} ` : ""}--help" for usage.`,
  );
}

/** The options of the command being parsed. yargs has this method, but its published types leave it out. */
function optionsOf(parser: Argv): { key: object; array: string[] } {
  return (parser as Argv & { getOptions(): { key: object; array: string[] } }).getOptions();
}
