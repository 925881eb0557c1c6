export { BackendError, type BackendErrorOptions, type BackendOutcome } from "../core/backend-error.js";
export type { HttpSettings } from "../core/backend-settings.js";
export { httpBackend } from "./backend.js";
export { type HttpRequestInit, type HttpResponse, httpRequest } from "./request.js";
