import { expect } from "vitest";
import { toolc } from "../support/command.js";
import { tempDirectory } from "../support/project.js";

/** The real command on one ledger, by default in a folder without a project. */
export function operator(place, folder = tempDirectory()) {
  const command = (...args) => toolc(folder, args, { TOOLC_LEDGER: place });
  const text = (...args) => {
    const { status, stdout, stderr } = command(...args);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout;
  };
  const refusal = (...args) => {
    const { status, stdout, stderr } = command(...args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    return stderr;
  };
  return { command, text, refusal, json: (...args) => JSON.parse(text(...args, "--format", "json")) };
}
