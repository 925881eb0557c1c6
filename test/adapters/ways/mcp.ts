import { connect, serveGateway } from "../mcp-support.js";
import { loopOver } from "./call.js";

/** A client parses the arguments, and answers for itself where it cannot. */
export async function play({ gateway, baseURL, decide }) {
  const onAsk = ({ message }) => ({
    action: decide([/refund/.exec(message)[0]])[0] ? "accept" : "decline",
    content: {},
  });
  const { client } = await connect("v2 of 2026", await serveGateway(gateway), { onAsk });
  const call = async ({ name, arguments: sent }) => {
    const input = JSON.parse(sent, (_, value) => value ?? undefined);
    return (await client.callTool({ name, arguments: input })).content[0].text;
  };
  await loopOver(baseURL, {}, (item) => call(item).catch(({ message }) => message));
}
