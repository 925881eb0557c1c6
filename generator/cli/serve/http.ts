import type { ServeSettings } from "../../config/serve-format.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import type { Grant } from "./grant.js";
import type { Listener } from "./serve.js";
import type { Service } from "./service.js";

export async function listenOnHttp(
  _service: Service,
  _owner: Grant,
  _settings: ServeSettings,
  _port: string,
  _host?: string,
): Promise<Listener> {
  throw new UsageError("Serving over HTTP is not built yet.");
}
