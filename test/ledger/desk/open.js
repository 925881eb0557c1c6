import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { postgresLedger } from "../../../dist/postgres.js";
import { createGateway, sqliteLedger } from "../../../dist/runtime.js";

export const ledgerAt = (place) =>
  place.startsWith("postgres") ? postgresLedger(place) : sqliteLedger(place);

/** The built package's gateway on the tools of `buildDesk`, all with one executor. */
export async function openDesk(root, ledger, executor, options = {}) {
  const { tools } = await import(pathToFileURL(join(root, "generated/index.js")).href);
  const executors = { pay: executor, mail: executor, refund: executor };
  const gateway = createGateway({ tools, executors, ledger, authorize: () => "allow", ...options });
  return {
    close: () => gateway.close(),
    /** Opens a task and makes one call. Each invoice has a conversation of its own. */
    async call({ tool = "pay", invoice, task = "t1", memo = "", principal = "ann" }) {
      const conversation = `${tool} ${invoice}`;
      const opened = await gateway.task({ conversation, id: task, principal: { id: principal } });
      return opened.call({ id: "call_1", name: tool, arguments: { invoice, memo } });
    },
  };
}
