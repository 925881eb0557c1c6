import { setTimeout as sleep } from "node:timers/promises";

const DONE = { text: "Done." };
const MAIL = ["send", { to: "ann" }];
const refund = (cents) => ["refund", { cents }];

/**
 * By its row in the table of docs/reference/adapters.md, what the model does and what must come of it. In `turns`, a list
 * stands for a turn's calls, each `[name, input or its very text]`. `expected` is matched against: `ran`, the tools
 * in the order in which they ended; `codes`, of the results in the last request; `asked`, the tools of each round of
 * approvals; `stop`, the task's code; and `requests`, how often the model was asked.
 */
export const BEHAVIOURS = {
  "Arguments are checked, and the model gets the gateway's feedback": {
    turns: [[["book", '{"day":"soon"}'], MAIL], DONE],
    expected: { ran: ["send"], codes: ["INVALID_ARGUMENTS", "ok"] },
  },
  "`authorize` and required dependencies hold": {
    turns: [[["close_account"], MAIL], DONE],
    gateway: { authorize: ({ tool }) => (tool === "send" ? { deny: "Not today." } : "allow") },
    expected: { ran: [], codes: ["PREREQUISITE_MISSING", "NOT_AUTHORIZED"] },
  },
  "A duplicate write does not run": {
    turns: [[["pay", { invoice: "a", cents: 1 }]], [["pay", { invoice: "a", cents: 1 }]], DONE],
    expected: { ran: ["pay"], codes: ["ok", "ok"] },
  },
  "A write whose outcome is unknown is not run again": {
    turns: [[MAIL], [MAIL], DONE],
    executors: { send: () => Promise.reject(new Error("The line is dead.")) },
    expected: { ran: ["send"], codes: ["OUTCOME_UNKNOWN", "OUTCOME_UNKNOWN"] },
  },
  "Nothing runs from a response that was cut off": {
    turns: [{ calls: [MAIL], end: "cut-off" }, DONE],
    expected: { ran: [] },
  },
  "Broken JSON, a repeated key and an unknown tool get the gateway's feedback": {
    turns: [
      [
        ["look", '{"q": no}'],
        ["look", '{"q":"a","q":"b"}'],
        ["lok", "{}"],
      ],
      DONE,
    ],
    expected: { ran: [], codes: ["INVALID_JSON", "INVALID_JSON", "UNKNOWN_TOOL"] },
  },
  "Writes run one at a time, in order, prerequisites first": {
    turns: [[MAIL, ["ship"], ["weigh"]], DONE],
    executors: { send: () => sleep(30, {}), weigh: () => sleep(15, {}) },
    expected: { ran: ["send", "weigh", "ship"] },
  },
  "A call waits for approval, and the calls behind it run afterwards": {
    turns: [[["weigh"], refund(1), MAIL], DONE],
    expected: {
      asked: [["refund"]],
      ranBeforeAsking: ["weigh"],
      ran: ["weigh", "refund", "send"],
      codes: ["ok", "ok", "ok"],
      requests: 2,
    },
  },
  "A turn's approvals are raised together": {
    turns: [[refund(1), refund(2), ["look"]], DONE],
    approve: [false, true],
    expected: { asked: [["refund", "refund"]], ran: ["refund", "look"], requests: 2 },
  },
  "Nobody is asked about a write behind an unknown outcome": {
    turns: [[MAIL, refund(1)], DONE],
    executors: { send: () => Promise.reject(new Error("The line is dead.")) },
    expected: { asked: [], ran: ["send"], codes: ["OUTCOME_UNKNOWN", "NOT_RUN"] },
  },
  "A stop ends the loop": {
    turns: [[["book"]], [["book"]], [MAIL], [MAIL], DONE],
    expected: { ran: [], stop: "REPEATED_ERROR", reachedTheEnd: false },
  },
  "The limit on turns": {
    turns: [[["look"]], [["look"]], [MAIL], [MAIL], DONE],
    gateway: { budget: { turns: 1 } },
    expected: { ran: ["look"], stop: "TOO_MANY_TURNS" },
  },
  "A call written in the text is not taken for an answer": {
    turns: [{ text: '{"name": "send", "arguments": {"to": "ann"}}' }, DONE],
    expected: { ran: [], wasNoticed: true },
  },
  "A task does not end without its required tool": {
    turns: [DONE, DONE],
    task: { policy: { require: ["look"] } },
    expected: { stop: "REQUIRED_TOOL_MISSING" },
  },
};
