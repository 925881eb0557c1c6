import type { Cache, InputsOf } from "../cache/cache.js";
import { digest } from "../cache/digest.js";
import { ReferencedFiles } from "../load/references.js";
import type { Sources } from "../load/sources.js";
import type { Contract } from "./contract.js";
import { type ContractFile, readContract } from "./read-contract.js";

/** What the cache holds of a file: of its contract, only the names of the keys. */
interface Remembered extends Omit<ContractFile, "contract"> {
  keys?: (keyof Contract)[];
}

const fingerprints = new WeakMap<Contract, string>();

/** Changes whenever anything in the contract does. Asking does not parse a recalled one. */
export function fingerprintOf(contract: Contract): string {
  return fingerprints.get(contract) ?? digest(JSON.stringify(contract));
}

/**
 * Reads contract files. One that the cache knows is parsed only if something asks for more of its contract
 * than the file, names and version, so callers need not know which those are.
 */
export function readContracts(sources: Sources, files: string[], cache: Cache): ContractFile[] {
  const referenced = new ReferencedFiles(sources);
  const read = (file: string): ContractFile => readContract(sources.open(file), referenced);
  const inputsOf: InputsOf<Remembered> = ({ file, references }) => [
    file,
    sources.open(file).fingerprint,
    references.map((reference) => {
      const source = referenced.get(reference);
      return "refused" in source ? source.refused : source.fingerprint;
    }),
  ];

  const readAnew = (file: string): ContractFile => {
    const result = read(file);
    const { contract, ...rest } = result;
    const keys = contract && (Object.keys(contract) as (keyof Contract)[]);
    cache.keep(`contract ${file}`, inputsOf, { ...rest, keys });
    return result;
  };
  const restore = ({ keys, ...rest }: Remembered): ContractFile => ({
    ...rest,
    contract: keys && lazyContract(rest, keys, () => read(rest.file).contract as Contract),
  });

  return files.map((file) => {
    const recalled = cache.recall(`contract ${file}`, inputsOf);
    const result = recalled ? restore(recalled) : readAnew(file);
    if (result.contract) fingerprints.set(result.contract, JSON.stringify(inputsOf(result)));
    return result;
  });
}

function lazyContract(
  { file, name, formerly, version }: Remembered,
  keys: (keyof Contract)[],
  read: () => Contract,
): Contract {
  const contract = { file, name, ...(formerly && { formerly }), version };
  let whole: Contract | undefined;
  for (const key of keys.filter((key) => !(key in contract))) {
    const get = (): unknown => {
      whole ??= read();
      return whole[key];
    };
    Object.defineProperty(contract, key, { get, enumerable: true });
  }
  return contract as Contract;
}
