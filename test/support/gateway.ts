import { join } from "node:path";
import { generate } from "toolc";
import { createGateway, memoryLedger } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import { onTestFinished } from "vitest";
import { tempProject } from "./project.js";

/** Compiles contracts with the real compiler, and answers the generated `tools`. */
export async function compileTools(contracts) {
  const files = contracts.map((entry) => [`contracts/${entry.name}/v${entry.version}.yaml`, entry]);
  const root = tempProject(Object.fromEntries(files));
  const { diagnostics } = await generate({ root });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(JSON.stringify(errors, null, 2));
  return (await import(join(root, "generated/index.ts"))).tools;
}

export const PRINCIPAL = { id: "u1" };

/**
 * A gateway that is closed after the test. A tool without an executor answers `{}`; a function stands for
 * `{ run }`. `runs` lists what ran, in order.
 */
export function testGateway(tools, given = {}, options = {}) {
  const runs = [];
  const events = [];
  const errors = [];
  const executors = Object.fromEntries(
    Object.keys(tools).map((tool) => {
      const { run = () => ({}), ...rest } =
        typeof given[tool] === "function" ? { run: given[tool] } : (given[tool] ?? {});
      const recorded = (input, ctx) => {
        runs.push({ tool, input, key: ctx.idempotencyKey });
        return run(input, ctx);
      };
      return [tool, { ...standIns(tools[tool]), ...rest, run: recorded }];
    }),
  );
  const ledger = options.ledger ?? memoryLedger();
  const gateway = createGateway({
    tools,
    executors,
    authorize: () => "allow",
    onEvent: (event) => events.push(event),
    onError: (error, origin) => errors.push({ error, ...origin }),
    ...options,
    ledger,
    limits: { backoffMs: 1, ...options.limits },
  });
  onTestFinished(() => gateway.close());
  const open = (id = "t1", more = {}) =>
    gateway.task({ conversation: "c1", id, principal: PRINCIPAL, ...more });
  return { gateway, ledger, open, runs, events, errors, ran: () => runs.map(({ tool }) => tool) };
}

/** Converters that change nothing. */
function standIns({ converters = [] }) {
  const groups = {};
  for (const [group, version, field] of converters) {
    groups[group] = {
      ...groups[group],
      [version]: { ...groups[group]?.[version], [field]: (value) => value },
    };
  }
  return groups;
}

let serial = 0;

/** One call under a new id, unless one is given. */
export const send = (task, name, input = {}, id = `call_${++serial}`) =>
  task.call({ id, name, arguments: input });

/** A response with new ids, from `[name, arguments]` pairs. */
export function responseOf(calls, script = {}, provider = "openai") {
  const scripted = calls.map(([name, input = {}]) => ({ id: `call_${++serial}`, name, arguments: input }));
  return scriptedResponse(provider, { id: `resp_${++serial}`, calls: scripted, ...script });
}

/** A call's state and error code, in a word or two. */
export const brief = ({ state, error, replayed }) =>
  [state, error?.code, replayed && "replayed"].filter(Boolean).join(" ");

export const told = ({ result }) => JSON.parse(result).error;

/** A promise that the test settles. */
export function latch() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}
