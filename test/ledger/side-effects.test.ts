import { postgresLedger } from "toolc/postgres";
import { sqliteLedger } from "toolc/runtime";
import { sideEffectSuite } from "../gateway/side-effect-suite.js";
import { describePostgres } from "../support/postgres.js";
import { newFile } from "./stores.js";

sideEffectSuite("SQLite", async (clock) => sqliteLedger(newFile(), clock));

describePostgres("the side-effect suite", (server) => {
  sideEffectSuite("PostgreSQL", async (clock) => postgresLedger(await server.schema(), clock));
});
