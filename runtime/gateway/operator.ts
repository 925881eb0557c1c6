import { writeOutput } from "../arguments/output.js";
import { maskSensitive } from "../arguments/sensitivity.js";
import type { Json } from "../core/json.js";
import { ownerOf } from "../ledger/keys.js";
import {
  decideApproval,
  LedgerRefusal,
  type Settlement,
  type Signature,
  settleCall,
  showCall,
} from "../ledger/operations.js";
import { type CallRecord, isWaiting, maskedInputOf, type StoredInput } from "../ledger/records.js";
import { LedgerUnavailable } from "../ledger/transaction.js";
import type { Gateway, WaitingApproval } from "./api/index.js";
import { checkOptionNames, selectTools } from "./api/options.js";
import { outputLimit } from "./executor/output.js";
import { announceDecided, announceDoubled, announcerFor, announceSettled } from "./observe/settlements.js";
import type { Services } from "./state/services.js";
import { versionOf } from "./tools/catalogue.js";

// What people do through the gateway. It is documented in `api/gateway.ts`.

export type ApprovalFilter = NonNullable<Parameters<Gateway["approvals"]>[0]>;

export async function listApprovals(services: Services, filter: ApprovalFilter): Promise<WaitingApproval[]> {
  checkOptionNames("gateway.approvals", filter, ["principal", "tool", "reveal"]);
  const { principal, tool, reveal } = filter;
  const { ledger, catalogue } = services;
  // A lookup that found no user must not list everybody's.
  if ("principal" in filter && typeof principal !== "string")
    throw new TypeError("gateway.approvals takes a principal's id as `principal`. Leave it out for all.");
  if (tool !== undefined) selectTools([tool], catalogue.tools);
  const owner = principal === undefined ? undefined : ownerOf(principal);
  const { now, records } = await ledger
    .scan({ kind: "call", labels: ["pending_approval"], owner })
    .catch((error) => {
      throw new LedgerUnavailable(error);
    });
  const waiting = records
    .map(({ body }) => body as CallRecord)
    .filter(
      (call) => isWaiting(call, now) && (tool === undefined || catalogue.currentName(call.tool) === tool),
    )
    .reverse()
    .sort((a, b) => a.createdAt - b.createdAt);
  return Promise.all(waiting.map((call) => describeWaiting(services, call, reveal === true)));
}

async function describeWaiting(
  services: Services,
  call: CallRecord,
  reveal: boolean,
): Promise<WaitingApproval> {
  const { id, principal, conversation, task, createdAt: requestedAt } = call;
  const { approval, input: stored } = call as Required<CallRecord>;
  const { expiresAt, warning, repeatOnly } = approval;
  const tool = services.catalogue.currentName(call.tool);
  const input: Json = reveal ? JSON.parse(stored.text) : await maskedInput(services, tool, call);
  return {
    ...{ id, tool, version: stored.version, input, principal, conversation, task, requestedAt, expiresAt },
    ...(warning && { warning }),
    ...(repeatOnly && { repeatOnly }),
  };
}

/** A field may have been marked since the call was made. Format 1 kept no masked copy, so it needs the contract. */
async function maskedInput({ catalogue }: Services, name: string, call: CallRecord): Promise<Json> {
  const { version, text } = call.input as StoredInput;
  const masked = maskedInputOf(call);
  const tool = await catalogue.load(name).catch(() => undefined);
  if (masked === undefined && !(tool && versionOf(tool, version))) return null;
  return (tool?.versions ?? []).reduce<Json>(
    (input, { contract }) => (contract.version < version ? input : maskSensitive(contract.input, input)),
    JSON.parse(masked ?? text),
  );
}

export async function decide(
  services: Services,
  id: string,
  decision: "approved" | "denied",
  signature: Signature,
): Promise<void> {
  checkOptionNames("A decision", signature, ["by", "note"]);
  const call = await decideApproval(services.ledger, id, decision, signature);
  if (call) announceDecided(await announcerFor(services, call), call, decision);
}

export async function settle(services: Services, id: string, settlement: Settlement): Promise<void> {
  checkOptionNames("gateway.settle", settlement, ["state", "output", "outputVersion", "by", "note"]);
  const checked = await withCheckedOutput(services, id, settlement);
  const { call, change, twin } = await settleCall(services.ledger, id, checked);
  if (change === "none") return;
  const announcer = await announcerFor(services, call);
  announceSettled(announcer, call, settlement.state, "settle", settlement.by);
  if (twin) announceDoubled(announcer, call, twin);
}

async function withCheckedOutput(
  { ledger, catalogue, limits }: Services,
  id: string,
  settlement: Settlement,
): Promise<Settlement> {
  if (settlement.state !== "succeeded" || settlement.output === undefined) return settlement;
  const name = catalogue.currentName((await showCall(ledger, id)).tool);
  const tool = await catalogue.load(name);
  const checked = writeOutput(tool?.newest.output, settlement.output, outputLimit(tool, limits));
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    throw new LedgerRefusal(`This output breaks the contract of ${name}: ${[code, ...faults].join("; ")}.`);
  }
  return { ...settlement, output: checked.output, outputVersion: tool?.newest.contract.version };
}
