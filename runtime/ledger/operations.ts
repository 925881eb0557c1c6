// What a gateway lets an operator do. The modules that only the command needs are not reachable from here.
export { decideApproval, type Settled, type Settlement, settleCall } from "./decisions.js";
export { LedgerRefusal, type Signature } from "./refusal.js";
export { type CallFilter, type CallView, listCalls, showCall } from "./views.js";
