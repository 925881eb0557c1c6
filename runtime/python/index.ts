export { pythonBackend } from "./backend.js";
export { type PythonSandbox, type PythonWorld, pythonSandbox } from "./sandbox.js";
