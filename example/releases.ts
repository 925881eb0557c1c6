import { executors } from "../executors/index.js";
import { tools } from "../generated/index.js";

/** What one deploy runs. */
export interface Release {
  tools: typeof tools;
  executors: typeof executors;
}

export const CURRENT_RELEASE: Release = { tools, executors };

/**
 * Stands in for the shop's first release: today's output, cut back to version 1 of `refund_payment`. The demo
 * replaces it before any refund is paid, so it needs no executor for that version.
 */
export const FIRST_RELEASE: Release = {
  tools: {
    ...tools,
    refund_payment: {
      name: tools.refund_payment.name,
      format: tools.refund_payment.format,
      versions: [1],
      async load() {
        const { definition } = await tools.refund_payment.load();
        return { definition: { ...definition, versions: definition.versions.slice(0, 1) } };
      },
    },
  },
  executors: {
    ...executors,
    refund_payment: {
      convert: executors.refund_payment.convert,
      run() {
        throw new Error("The first release pays no refund in this demo.");
      },
    },
  },
};
