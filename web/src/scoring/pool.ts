/** Shares a trial's matches among workers. */

import type { Trial } from "../../generated/ferromars_web";
import type { Briefing, Order, Report } from "./messages";

const MOST_WORKERS = 16;

/** Plays every match and records it in `trial`. It fails at once if `signal` is aborted. */
export async function playAll(
  trial: Trial,
  briefing: Briefing,
  signal: AbortSignal,
  onProgress: (played: number) => void,
): Promise<void> {
  const matches = trial.matches();
  const count = Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS, matches);
  const workers = Array.from(
    { length: count },
    () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
  );
  let begun = 0;
  let played = 0;
  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(new Error("cancelled")));
      for (const worker of workers) {
        const order = (extra: Partial<Order>): void =>
          worker.postMessage({ match: begun++, ...extra });
        worker.onerror = () => reject(new Error("a worker could not be started"));
        worker.onmessage = ({ data }: MessageEvent<Report>) => {
          if ("error" in data) return reject(new Error(data.error));
          if (begun < matches) order({});
          trial.record(data.match, data.outcomes);
          onProgress(++played);
          if (played === matches) resolve();
        };
        order({ briefing });
      }
    });
  } finally {
    for (const worker of workers) worker.terminate();
  }
}
