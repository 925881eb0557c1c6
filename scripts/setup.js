// Makes a fresh clone ready to run. Does nothing where it already is.
import { fileURLToPath } from "node:url";
import { installIfNeeded } from "./npm.js";

installIfNeeded(fileURLToPath(new URL("..", import.meta.url)));
await import("./build.js");
