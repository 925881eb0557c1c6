/**
 * What your application gives to `gateway.task` as `context`, and every executor gets as `ctx.context`.
 * For example: `{ db: Database }`.
 */
export type Context = unknown;
