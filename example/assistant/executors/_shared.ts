import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { delimiter, resolve, sep } from "node:path";
import type { ExecutorContext } from "toolc/runtime";
import type { Context } from "./context.js";

/** Where a path really leads, links followed. Undefined if there is nothing, or it lies outside the project. */
export async function locate({ root }: Context, path: string): Promise<string | undefined> {
  const base = await realpath(root);
  const found = await realpath(resolve(base, path)).catch(() => undefined);
  return found === base || found?.startsWith(base + sep) ? found : undefined;
}

/** The whole log is returned: the gateway cuts it for the model. */
export async function runCommand(
  command: string,
  { context, signal, progress }: Pick<ExecutorContext<never, Context>, "context" | "signal" | "progress">,
): Promise<{ exit_code: number; log: string }> {
  const env = {
    ...process.env,
    PATH: [resolve(context.root, "node_modules/.bin"), process.env.PATH].join(delimiter),
  };
  // In a process group of its own, so that an abort also ends what the shell has started.
  const child = spawn(command, {
    cwd: context.root,
    env,
    shell: true,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = (): unknown => child.pid && process.kill(-child.pid, "SIGKILL");
  signal.addEventListener("abort", kill);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      log += text;
      progress({ progress: log.length, message: text.trimEnd().split("\n").at(-1) });
    });
  }
  const [code] = await once(child, "close").finally(() => signal.removeEventListener("abort", kill));
  return { exit_code: code ?? -1, log };
}
