import { createGateway } from "toolc/runtime";
import { LIMITS, RELEASES, unspell } from "./contracts.js";
import { executorsOf } from "./executors.js";
import { sleep } from "./virtual-time.js";
import { forever, NEVER } from "./world.js";

const FAULTS = [
  "a crash before",
  "a crash after",
  "a refusal of",
  "a lost answer to",
  "a stall before",
  "a stall after",
];
const LATE_COMMIT = "a commit that lands after it was given up";
export const FAULT_NAMES = [
  ...FAULTS.flatMap((fault) => [`${fault} a read`, `${fault} a commit`]),
  LATE_COMMIT,
];

/** One process: a real gateway, whose link to the shared ledger is slow and breaks. */
export class Host {
  dead = false;
  cutOffUntil = 0;
  /** The latest step at which its link misbehaved. */
  #troubled = 0;
  #stalls = 0;
  #world;
  #mourn;
  death = new Promise((resolve) => {
    this.#mourn = resolve;
  });

  constructor(world, name, release) {
    this.#world = world;
    this.name = name;
    this.release = release;
    const { tools, repairs } = world.settings;
    this.gateway = createGateway({
      tools: Object.fromEntries(tools.map((tool) => [tool, world.releases[release][tool]])),
      executors: executorsOf(world, this),
      authorize: (request) => authorize(world, release, request),
      ledger: {
        read: (keys) => this.#through("read", keys),
        commit: (changes) => this.#through("commit", changes),
      },
      limits: LIMITS,
      budget: { repairs },
      onEvent: ({ type, state, through, callId }) => {
        if (type === "settled") world.reach(`${state} through ${through}`, callId);
        if (type === "doubled") world.reach("a double that is flagged", this.name);
      },
      onError: (error) => {
        if (error instanceof TypeError) world.violate("exception", error.stack);
      },
    });
  }

  get troubled() {
    return this.#stalls > 0 ? NEVER : this.#troubled;
  }

  /** It does nothing more, but a request that it has sent may still arrive. */
  crash() {
    if (this.dead) return;
    this.dead = true;
    this.diedAt = this.#world.step();
    this.#world.note(`${this.name} dies`);
    for (const run of this.#world.runs)
      if (run.host === this && !run.sent && run.closed === NEVER) run.closed = this.#world.step();
    this.#mourn();
  }

  async #through(method, argument) {
    const world = this.#world;
    const { faults, latencyMs } = world.settings;
    if (this.dead) return forever();
    const fault = !world.calm && world.chance(faults) ? world.pick(FAULTS) : undefined;
    if (fault) world.reach(`${fault} a ${method}`, `${this.name} ${describe(method, argument)}`);

    await this.#travel(fault === "a stall before", latencyMs);
    if (fault === "a crash before") this.crash();
    if (this.dead) return forever();
    if (performance.now() < this.cutOffUntil) this.#break();
    if (fault === "a refusal of") {
      if (method === "commit" && world.chance(0.3)) {
        world.reach(LATE_COMMIT, this.name);
        setTimeout(() => world.ledger.commit(argument), world.between(1, 100));
      }
      this.#break();
    }
    const result = await world.ledger[method](argument);
    if (result === false) world.reach("a commit that loses a race");
    if (fault === "a stall after") await this.#travel(true);
    if (fault === "a crash after") this.crash();
    if (this.dead) return forever();
    if (fault === "a lost answer to") this.#break();
    return result;
  }

  async #travel(stalls, latencyMs) {
    if (!stalls) return sleep(this.#world.between(0, latencyMs));
    this.#stalls++;
    await sleep(this.#world.between(100, 1500));
    this.#stalls--;
    this.#troubled = this.#world.step();
  }

  #break() {
    this.#troubled = this.#world.step();
    throw new Error("connection lost");
  }
}

/** A process that is alive: a dead one is started again. During a deploy, it may be of either release. */
export function someHost(world) {
  const { hosts, settings } = world;
  const slot = world.between(0, settings.hosts - 1);
  if (hosts[slot]?.dead !== false) {
    const release = world.deploying && (world.calm || world.chance(0.8)) ? settings.release : "first";
    hosts[slot] = new Host(world, `host${world.step()} (${release})`, release);
  }
  return hosts[slot];
}

function authorize(world, release, { principal, context: handling, tool, input }) {
  const answer = world.permissions.get(`${principal.id} ${tool}`) ?? "allow";
  handling.permissions.push({ tool, input: unspell(input, RELEASES[release]), answer });
  if (answer === "throw") throw new Error("directory unavailable");
  const given = answer === "deny with a reason" ? { deny: "Not today." } : answer;
  return world.chance(0.2) ? sleep(world.between(0, 20)).then(() => given) : given;
}

const describe = (method, argument) =>
  argument
    .map((entry) =>
      method === "read" ? entry.split(":")[0] : entry.kind === "call" ? entry.label : entry.kind,
    )
    .join();
