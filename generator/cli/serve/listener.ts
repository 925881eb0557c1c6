/** One way in for clients. */
export interface Listener {
  /** Completes "Serving 3 tools". */
  place: string;
  /** Settles if the client has gone for good. */
  ended?: Promise<void>;
  /** Stops listening. The calls that `finishCalls` waits for still reach their clients. */
  close(finishCalls: () => Promise<void>): Promise<void>;
}
