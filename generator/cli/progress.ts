/** Quick runs show nothing. */
const QUIET_MS = 500;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;

export interface Progress {
  update(stage: string, done: number, total: number): void;
  /** Call before printing anything else. */
  clear(): void;
}

/** One line that redraws itself, on a terminal only. */
export function startProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  let nextDraw = performance.now() + QUIET_MS;
  let drawn = false;
  const clear = (): void => {
    if (drawn) stream.write("\r\x1b[K");
    drawn = false;
  };
  const update = (stage: string, done: number, total: number): void => {
    if (!stream.isTTY || performance.now() < nextDraw) return;
    clear();
    const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "-");
    stream.write(`${stage} [${bar}] ${done}/${total}`);
    drawn = true;
    nextDraw = performance.now() + REDRAW_MS;
  };
  return { update, clear };
}
