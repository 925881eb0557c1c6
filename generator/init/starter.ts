import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import renderCall from "../../templates/starter-call.ts.hbs";
import renderExecutor from "../../templates/starter-executor.ts.hbs";
import type { Config } from "../config/config.js";
import { readConventions } from "../config/conventions.js";
import { specifierOf } from "../emit/specifier.js";
import type { Sources } from "../load/sources.js";
import { stringLiteral } from "../print/literal.js";

/** The program that makes a first call. It lies beside the executors' folder. */
export function firstCallFile(executors: string): string {
  return posix.join(executors, "../first-call.ts");
}

/** Fills in the stub that `generate` has just written for the starter contract. Returns the program that calls it. */
export function fillStarter(sources: Sources, config: Config, executors: string): string {
  const extension = readConventions(sources, config).executorImports?.extension ?? "js";
  const importsOf = (file: string): Record<string, string> => {
    const to = (target: string): string => specifierOf(file, target, extension);
    return {
      generated: stringLiteral(config.generatedPackage ?? to(`${config.generated}/index.ts`)),
      executors: stringLiteral(to(`${executors}/index.ts`)),
      context: stringLiteral(to(`${executors}/context.ts`)),
    };
  };
  const stub = `${executors}/get_order.ts`;
  writeFileSync(join(sources.root, stub), renderExecutor(importsOf(stub)));
  return renderCall(importsOf(firstCallFile(executors)));
}
