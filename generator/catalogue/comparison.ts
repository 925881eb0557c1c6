import { basename, isAbsolute } from "node:path";
import { withBaseline } from "../compile/baseline.js";
import { compareProjects } from "../compile/breaking.js";
import type { Project } from "../compile/project.js";
import type { Comparison } from "./model.js";

/** What `toolc breaking` finds, as the page may show it. */
export function compareWith(current: Project, against: string): Promise<Comparison> {
  // The page holds no absolute path.
  const name = isAbsolute(against) ? basename(against) : against;
  return withBaseline(current, against, (baseline) => {
    const { changes, diagnostics } = compareProjects(baseline, current, name);
    const gaps = diagnostics
      .filter(({ code }) => code === "not-compared")
      // An error's own message may quote a backend's settings.
      .map(({ severity, file, message }) =>
        severity === "error"
          ? `In "${name}", ${file} does not compile, so what it holds was not compared. \`toolc breaking\` says why.`
          : message,
      );
    return { against: name, changes, gaps };
  });
}
