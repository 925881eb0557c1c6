import type { JsonObject } from "../../runtime/core/json.js";
import type { Contract } from "../ir/contract.js";
import { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import { IMPORTED_DEFINITION_BYTES } from "../lower/compact/budget.js";
import { dialectFor } from "../lower/dialects.js";
import { lowerTool } from "../lower/lower-tool.js";
import type { ImportedTool, WrittenDraft } from "./import-tool.js";
import { printContract, printYaml } from "./print-contract.js";
import { SharedSchemas } from "./shared-schemas.js";

export interface WrittenContract {
  contract: Contract;
  text: string;
  /** The files of shared schemas that it needs and the disk lacks, by path. */
  shared: Map<string, string>;
}

/** Turns the drafts of one import into files. */
export class ContractWriter {
  private readonly schemas: SharedSchemas | undefined;
  private readonly mcp = dialectFor("mcp");

  constructor(
    sources: Sources,
    private readonly header: string,
    /** Without one, each contract holds its own definitions. */
    sharedFolder: string | undefined,
  ) {
    this.schemas = sharedFolder ? new SharedSchemas(sources, sharedFolder) : undefined;
  }

  write(file: string, draft: JsonObject): WrittenDraft {
    const { contract, ...shared } = this.schemas?.extract(file, draft) ?? { contract: draft };
    return { source: new SourceFile(file, printContract(contract, this.header)), ...shared };
  }

  /** For the draft that was written last, once the loader has accepted it. */
  finish({ source, contract }: NonNullable<ImportedTool["result"]>): WrittenContract {
    const shared = this.schemas?.keep() ?? new Map();
    if (!contract.policy.backend || this.definitionBytes(contract) <= IMPORTED_DEFINITION_BYTES)
      return { contract, text: source.text, shared };
    const definition = printYaml({ definition: { maxBytes: IMPORTED_DEFINITION_BYTES } });
    const text = source.text.replace(/^input:/m, `${definition}$&`);
    return { contract: { ...contract, maxDefinitionBytes: IMPORTED_DEFINITION_BYTES }, text, shared };
  }

  private definitionBytes(contract: Contract): number {
    const { name, description, schema } = lowerTool(contract, this.mcp, () => 1).wire;
    return Buffer.byteLength(JSON.stringify({ name, description, inputSchema: schema }));
  }
}
