import { isIdempotent, isRead, TIMEOUT_MS, TOOLS } from "./contracts.js";
import { sleep } from "./virtual-time.js";
import { forever, NEVER } from "./world.js";

/** What a run does: whether it sends its request, what becomes of that, and how the executor ends. */
const COURSES = {
  "a success": { request: "commits", end: "returns" },
  "an output that breaks the contract": { request: "commits", end: "babbles" },
  "a commit after the timeout": { slow: "before", request: "commits", end: "returns" },
  "a timeout after the commit": { slow: "after", request: "commits", end: "returns" },
  "a hang after the commit": { request: "commits", end: "hangs" },
  "a throw before the commit": { end: "throws" },
  "a throw after the timeout": { slow: "before", end: "throws" },
  "a throw after the commit": { request: "commits", end: "throws" },
  "a commit after the throw": { request: "lingers", end: "throws" },
  "a request that is lost after the throw": { request: "strays", end: "throws" },
  "ctx.fail": { end: "fails" },
  "ctx.fail after the timeout": { slow: "before", end: "fails" },
};
export const COURSE_NAMES = Object.keys(COURSES);

/** Executors for a system that carries out every request that reaches it, whatever its key. */
export function executorsOf(world, host) {
  const executor = {
    run: (input, ctx) => (host.dead ? forever() : run(world, host, input, ctx)),
    check: world.settings.checks ? (_, ctx) => check(world, ctx) : undefined,
    reconcile: world.settings.reconciles ? (_, ctx) => reconcile(world, ctx) : undefined,
  };
  return Object.fromEntries(Object.keys(TOOLS).map((tool) => [tool, executor]));
}

const callOf = (world, { callId }) => world.calls.find(({ id }) => id === callId);

async function run(world, host, input, ctx) {
  const call = callOf(world, ctx);
  const name = !world.calm && world.chance(world.settings.mishaps) ? world.pick(COURSE_NAMES) : "a success";
  const { slow, request, end } = COURSES[name];
  const handling = ctx.context;
  const attempt = {
    call,
    host,
    handling,
    input,
    key: ctx.idempotencyKey,
    slow,
    receipt: world.runs.length,
    permissions: handling.permissions.filter((asked) => asked.tool === call.tool),
    startedAt: performance.now(),
    started: world.step(),
    /** From this step on it cannot commit. */
    closed: NEVER,
    committed: NEVER,
    ended: NEVER,
  };
  world.runs.push(attempt);
  call.runs.push(attempt);
  world.reach(name, `${host.name} starts ${call.id} (run ${attempt.receipt})`);

  const pause = async (long) => {
    await sleep(long ? world.between(TIMEOUT_MS, 6 * TIMEOUT_MS) : world.between(0, 30));
    if (host.dead) await forever();
  };
  await pause(slow === "before");
  if (request) {
    const arrival = send(world, attempt, request);
    if (request === "commits") await arrival;
    await pause(slow === "after");
  } else attempt.closed = world.step();
  if (end === "hangs") await forever();

  attempt.ended = world.step();
  attempt.end = end;
  world.note(`run ${attempt.receipt} ${end}`);
  if (end === "throws") throw new Error("connection reset");
  if (end !== "fails") return { receipt: end === "returns" ? attempt.receipt : "none" };
  attempt.code = world.pick(["NOT_YET", "GONE", "BUSY", "BUSY", "FROZEN"]);
  return ctx.fail(attempt.code);
}

async function send(world, attempt, request) {
  attempt.sent = true;
  await sleep(world.between(1, request === "commits" ? 40 : 1500));
  attempt.closed = world.step();
  if (request === "strays" || isRead(attempt.call)) return;
  attempt.committed = attempt.closed;
  world.note(`run ${attempt.receipt} COMMITS`);
  if (attempt.host.dead) world.reach("a commit after the crash");
}

async function check(world, ctx) {
  await sleep(world.between(0, world.chance(0.1) ? TIMEOUT_MS - 10 : 10));
  if (!world.calm && world.chance(0.05)) ctx.fail("NOT_YET");
}

async function reconcile(world, ctx) {
  await sleep(world.between(0, 20));
  const unsure = !world.calm && world.chance(0.2);
  if (unsure && world.chance(0.3)) throw new Error("lookup failed");
  const found = unsure ? { state: "outcome_unknown" } : lookUp(world, callOf(world, ctx), ctx.idempotencyKey);
  world.reach(`reconcile answers ${found.state}`, ctx.callId);
  await sleep(world.between(0, world.chance(0.1) ? TIMEOUT_MS : 20));
  return found;
}

/**
 * What the downstream system knows. It cannot see an executor that has yet to send its request: that is what
 * the lease is for. Only where the lease could not be renewed, which nothing can guard against, is it cautious.
 */
export function lookUp(world, call, key) {
  const runs = isIdempotent(call) ? call.runs : world.runs.filter((other) => other.key === key);
  const done = runs.find(({ committed }) => committed < NEVER);
  if (done) return { state: "succeeded", output: { receipt: done.receipt } };
  const unsure = runs.some(
    ({ closed, sent, slow, host, handling }) =>
      closed === NEVER && (sent || (slow && host.troubled > handling.started)),
  );
  return { state: unsure ? "outcome_unknown" : "failed" };
}
