// What the author of a store needs. `ledgerSuite` in `toolc/testing` checks the result.
export {
  type LabelCount,
  LEDGER_FORMAT,
  type Ledger,
  type RecordChange,
  type RecordKind,
  type RecordQuery,
  type Snapshot,
  type StoredRecord,
} from "./ledger.js";
