import { RELEASES, TIMEOUT_MS, TOOLS, unspell } from "./contracts.js";
import { sleep } from "./virtual-time.js";
import { forever, NEVER } from "./world.js";

const FREEZE_MS = 3000;

/** What a run does: whether it sends its request, what becomes of that, and how the executor ends. */
const COURSES = {
  "a success": { request: "arrives", end: "returns" },
  "an output that breaks the contract": { request: "arrives", end: "babbles" },
  "a commit after the timeout": { slow: "before", request: "arrives", end: "returns" },
  "a timeout after the commit": { slow: "after", request: "arrives", end: "returns" },
  "a hang after the commit": { request: "arrives", end: "hangs" },
  "a throw before the commit": { end: "throws" },
  "a throw after the timeout": { slow: "before", end: "throws" },
  "a throw after the commit": { request: "arrives", end: "throws" },
  "a commit after the throw": { request: "lingers", end: "throws" },
  "a request that is lost after the throw": { request: "strays", end: "throws" },
  "a refusal by the backend": { request: "is refused", end: "returns" },
  "a refusal after the timeout": { slow: "before", request: "is refused", end: "returns" },
  "a busy backend": { end: "says busy" },
  "a commit that is reported as busy": { request: "arrives", end: "says busy" },
};
export const COURSE_NAMES = Object.keys(COURSES);
const TRUTHFUL = COURSE_NAMES.slice(0, -1);

export function executorsOf(world, host) {
  const { offset } = RELEASES[host.release];
  const executor = {
    run: (input, ctx) => (host.dead ? forever() : run(world, host, input, ctx)),
    check: world.settings.checks ? (_, ctx) => check(world, ctx) : undefined,
    reconcile: world.settings.reconciles ? (_, ctx) => reconcile(world, ctx) : undefined,
    convert: { v2: { memo: (memo) => memo + offset } },
  };
  return Object.fromEntries(world.settings.tools.map((tool) => [tool, executor]));
}

async function run(world, host, input, ctx) {
  const call = world.calls.find(({ id }) => id === ctx.callId);
  const mishaps = world.backend.honoursKeys(call) ? COURSE_NAMES : TRUTHFUL;
  const name = !world.calm && world.chance(world.settings.mishaps) ? world.pick(mishaps) : "a success";
  const { slow, request, end } = COURSES[name];
  const handling = ctx.context;
  const attempt = {
    call,
    host,
    handling,
    input: unspell(input, RELEASES[host.release]),
    key: ctx.idempotencyKey,
    slow,
    receipt: world.runs.length,
    permissions: handling.permissions.filter((asked) => asked.tool === call.tool),
    startedAt: performance.now(),
    started: world.step(),
    /** From this step on it cannot take effect. */
    closed: NEVER,
    applied: NEVER,
    /** The first step at which a gateway or a person can have known of its effect. */
    learnt: NEVER,
  };
  world.runs.push(attempt);
  call.runs.push(attempt);
  const firstUse = world.runs.find(({ key }) => key === attempt.key).receipt;
  world.reach(name, `${host.name} starts ${call.id} (run ${attempt.receipt}, the key of run ${firstUse})`);

  const pause = async (long) => {
    await sleep(long ? world.between(TIMEOUT_MS, 6 * TIMEOUT_MS) : world.between(0, 30));
    if (host.dead) await forever();
  };
  if (slow === "before" && world.settings.rash) await freeze(host);
  await pause(slow === "before");
  if (request) {
    const arrival = send(world, attempt, request);
    if (end !== "throws" || request === "arrives") await arrival;
    await pause(slow === "after");
  } else attempt.closed = world.step();
  if (end === "hangs") await forever();

  const { effect, code } = end === "says busy" ? { code: "BUSY" } : end === "throws" ? {} : attempt.reply;
  Object.assign(attempt, { ended: world.step(), reported: effect, code });
  world.note(`run ${attempt.receipt} ${code ? `fails with ${code}` : end}`);
  if (code) ctx.fail(code);
  if (!effect) throw new Error("connection reset");
  effect.learnt = Math.min(effect.learnt, attempt.ended);
  return { receipt: end === "returns" ? effect.receipt : "none" };
}

/** A process that is paused cannot renew its lease. */
function freeze(host) {
  host.cutOffUntil = performance.now() + FREEZE_MS;
  return sleep(FREEZE_MS);
}

async function send(world, attempt, request) {
  attempt.sent = true;
  await sleep(world.between(1, request === "lingers" || request === "strays" ? 1500 : 40));
  attempt.closed = world.step();
  if (request === "strays") return;
  const code = request === "is refused" ? world.pick(["NOT_YET", "NOT_YET", "GONE", "FROZEN"]) : undefined;
  const isRead = TOOLS[attempt.call.tool].class === "read_only";
  attempt.reply = isRead ? { code, effect: attempt } : world.backend.receive(attempt, code);
}

async function check(world, ctx) {
  await sleep(world.between(0, world.chance(0.1) ? TIMEOUT_MS - 10 : 10));
  if (!world.calm && world.chance(0.05)) ctx.fail("NOT_YET");
}

async function reconcile(world, ctx) {
  await sleep(world.between(0, 20));
  const unsure = !world.calm && world.chance(0.2);
  if (unsure && world.chance(0.3)) throw new Error("lookup failed");
  const found = unsure ? { state: "outcome_unknown" } : world.backend.lookUp(ctx.idempotencyKey);
  world.reach(`reconcile answers ${found.state}`, ctx.callId);
  await sleep(world.between(0, world.chance(0.1) ? TIMEOUT_MS : 20));
  return found;
}
