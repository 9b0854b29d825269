/** The driver that plays a job on Web Workers. */

import type { Trial } from "../../generated/ferromars_web";
import type { Order, Recipe, Report } from "./messages";

const MOST_WORKERS = 16;

/** One worker, which plays one parcel at a time. */
class Hand {
  readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });

  constructor(private recipe: Recipe | undefined) {}

  play(briefing: Uint8Array, parcel: Uint8Array): Promise<Uint8Array> {
    this.worker.postMessage({ briefing, parcel, recipe: this.recipe } satisfies Order);
    this.recipe = undefined;
    return new Promise((resolve, reject) => {
      this.worker.onerror = () => reject(new Error("a worker could not be started"));
      this.worker.onmessage = ({ data }: MessageEvent<Report>) =>
        "error" in data ? reject(new Error(data.error)) : resolve(data.played);
    });
  }
}

/**
 * Plays wave after wave. If `signal` is aborted it ends at once, and the trial keeps what was
 * finished. `onProgress` hears the share of the present wave that is done.
 */
export async function playAll(
  trial: Trial,
  recipe: Recipe,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<void> {
  const most = Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS);
  const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const hands: Hand[] = [];
  try {
    while (!signal.aborted) {
      const parcels = trial.send(most);
      if (parcels === undefined) return;
      while (hands.length < Math.min(most, parcels)) hands.push(new Hand(recipe));
      const briefing = trial.briefing();
      let begun = 0;
      let played = 0;
      const work = async (hand: Hand): Promise<void> => {
        while (begun < parcels) {
          const number = begun++;
          trial.record(number, await hand.play(briefing, trial.parcel(number)));
          onProgress(++played / parcels);
        }
      };
      await Promise.race([Promise.all(hands.map(work)), aborted]);
      trial.receive();
    }
  } finally {
    for (const { worker } of hands) worker.terminate();
  }
}
