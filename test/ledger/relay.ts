import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * Stands between a ledger and the test's own server. `mode` is what it does with the server's answers:
 * "pass" them on, "swallow" them, or "cut" the connection at the next one.
 */
export async function startRelay(url) {
  const address = new URL(url);
  const serverPort = Number(address.port);
  const sockets = new Set();
  const relay = { mode: "pass", url };
  const listener = createServer((client) => {
    const server = connect(serverPort, "127.0.0.1");
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(socket.on("error", () => {}).on("close", () => other.destroy()));
    }
    client.pipe(server);
    server.on("data", (data) => {
      if (relay.mode === "pass") client.write(data);
      if (relay.mode !== "cut") return;
      relay.mode = "pass";
      client.destroy();
    });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    listener.close();
  });
  address.port = listener.address().port;
  return Object.assign(relay, { url: address.href });
}
