import { memoryLedger } from "toolc/runtime";
import { sideEffectSuite } from "./side-effect-suite.js";

sideEffectSuite("memory", async (clock) => memoryLedger(clock));
