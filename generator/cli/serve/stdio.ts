import { setImmediate } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Grant } from "./grant.js";
import type { Listener } from "./listener.js";
import { log } from "./log.js";
import type { Service } from "./service.js";

export function listenOnStdio(service: Service, owner: Grant, output: NodeJS.WriteStream): Listener {
  service.check(owner);
  const transport = new StdioServerTransport(process.stdin, output);
  const connection = serveStdio(() => service.serverFor(owner.tags, () => owner), { transport, onerror });
  // The transport closes at the end of stdin, and also when stdout breaks or a message is too large.
  const { onclose } = transport;
  const ended = new Promise<void>((resolve) => {
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  return {
    place: "over stdio.",
    ended,
    async close(finishCalls) {
      await finishCalls();
      // The last answer is written a few promises after its call has ended.
      await setImmediate();
      await connection.close();
    },
  };
}

/** Gives only the words before any quotation of what was sent. */
function onerror({ message }: Error): void {
  log(
    `The connection to the client: ${/^[\w ]+/.exec(message)?.[0].trim() ?? "a message could not be read"}.`,
  );
}
