import type { TaskHost } from "../gateway/host.js";

/** In whose name a rejection is recorded. Anyone may say no, so it needs no `approver`. */
export function deciderOf({ host, approver }: { host: TaskHost; approver: string | undefined }): string {
  return approver ?? host.info.principal.id;
}
