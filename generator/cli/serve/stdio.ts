import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Grant } from "./grant.js";
import type { Listener } from "./serve.js";
import type { Service } from "./service.js";

export function listenOnStdio(service: Service, owner: Grant, output: NodeJS.WriteStream): Listener {
  service.check(owner, (path) => `Add --context ${path}=<value>`);
  const transport = new StdioServerTransport(process.stdin, output);
  const { close } = serveStdio(() => service.serverFor(owner.tags, () => owner), { transport });
  // The transport closes at the end of stdin, and also when stdout breaks or a message is too large.
  const { onclose } = transport;
  const ended = new Promise<void>((resolve) => {
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  return { place: "over stdio.", ended, close };
}
