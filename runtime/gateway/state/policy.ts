/** All that differs between a task's calls and calls without a task, as MCP makes them. */
export interface SessionPolicy {
  /** Whether the ledger keeps a task, with its pins, budget and stop. */
  readonly keepsTask: boolean;
  /** Whether the caller has said where the task, and the conversation, begin and end. */
  readonly knowsTask: boolean;
  readonly knowsConversation: boolean;
  /** Stands in for a scope whose bounds are not known. */
  readonly windowMs: number;
  /** Whether there is anybody to ask for an approval. */
  readonly canAsk: boolean;
}

export const TASK_POLICY: SessionPolicy = {
  keepsTask: true,
  knowsTask: true,
  knowsConversation: true,
  windowMs: 10 * 60_000,
  canAsk: true,
};
