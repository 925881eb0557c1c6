// An application in a process of its own: `node app.js <root> <ledger>`. It answers each message with a call.
import { ledgerAt, openDesk } from "./open.js";

const [root, place] = process.argv.slice(2);
let runs = 0;
const desk = await openDesk(root, ledgerAt(place), {
  run({ invoice, memo }) {
    runs++;
    if (memo === "lose the answer") throw new Error("connection reset");
    return { receipt: `r-${invoice}` };
  },
});
process.on("message", async (request) => {
  if (request === "stop") process.disconnect();
  else process.send({ ...(await desk.call(request)), runs });
});
process.on("disconnect", () => desk.close());
process.send("ready");
