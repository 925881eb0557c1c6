import { defineCommand, EXIT } from "../command.js";
import { describeFailure } from "../failure.js";
import { LEDGER_OPTION } from "../ledger/connect.js";

const textOption = (describe: string) => ({ type: "string", requiresArg: true, describe }) as const;

export const command = defineCommand({
  options: (parser) =>
    parser
      .option("http", textOption("Serve over HTTP on this port, in place of stdio. 0 takes a free one"))
      .option("host", { ...textOption("The address to listen on"), defaultDescription: "127.0.0.1" })
      .option("root", textOption("The project's folder, which other paths then start from"))
      .option("ledger", LEDGER_OPTION)
      .option("search", {
        type: "boolean",
        describe: "List only a tool that finds tools, and two that call them",
      })
      .option("context", { ...textOption("A value of the context, as name=value"), array: true, nargs: 1 })
      .option("principal", {
        ...textOption("Who calls, over stdio or with TOOLC_TOKEN"),
        defaultDescription: "local",
      })
      .option("approver", {
        choices: ["caller", "operator"] as const,
        requiresArg: true,
        describe: "Who approves a call: the client's own user, or `toolc ledger approve`",
        defaultDescription: "caller over stdio, operator over HTTP",
      })
      .option("prune", {
        ...textOption("The age at which finished calls are erased, such as 90d; or never"),
        defaultDescription: "30d",
      })
      .option("until-eof", {
        type: "boolean",
        describe: "Over HTTP, stop when standard input ends: for a program that starts the server",
      }),

  async run(args) {
    const { serve } = await import("../serve/serve.js");
    const { stdout, stderr } = process;
    const exitCode = await serve(args).catch((error) => {
      console.error(describeFailure(error));
      return EXIT.failure;
    });
    // The user's code may hold timers and connections, which would keep the process alive.
    await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))));
    process.exit(exitCode);
  },
});
