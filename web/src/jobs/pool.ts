/**
 * The driver that plays a job on Web Workers. One of them plans its waves and gives its answer, which
 * may both take seconds, and the others play. The page only carries the parcels.
 */

import type { Answer, Glimpse } from "../../generated/ferromars_web";
import type { Call, Recipe, Reply, Services, Wave } from "./messages";

const MOST_WORKERS = 16;

/** One worker, which does one thing at a time. */
class Hand {
  readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly ready: Promise<void>;

  constructor(recipe: Recipe) {
    this.ready = this.call("start", recipe);
  }

  call<K extends keyof Services>(
    service: K,
    ...values: Parameters<Services[K]>
  ): Promise<ReturnType<Services[K]>> {
    this.worker.postMessage({ service, values } satisfies Call);
    return new Promise((resolve, reject) => {
      this.worker.onerror = () => reject(new Error("a worker could not be started"));
      this.worker.onmessage = ({ data }: MessageEvent<Reply>) =>
        "error" in data
          ? reject(new Error(data.error))
          : resolve(data.value as ReturnType<Services[K]>);
    });
  }
}

export interface Followers {
  /** The share of the present wave that is done. */
  onProgress: (share: number) => void;
  /** How a search stands, after each wave. */
  onGlimpse: (glimpse: Glimpse) => void;
  /** All has been played, and the answer is being worked out. */
  onFinishing: () => void;
}

export class Pool {
  private readonly size = Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS);
  private readonly leader: Hand;
  private readonly hands: Hand[] = [];
  private isStopped = false;
  private readonly stopping = new AbortController();
  private readonly abandoning = new AbortController();

  constructor(
    private readonly recipe: Recipe,
    private readonly followers: Followers,
  ) {
    this.leader = new Hand(recipe);
  }

  /** Plays no more, so that the answer is of what has been finished. Gives whether that is news. */
  stop(): boolean {
    const wasPlaying = !this.isStopped;
    this.isStopped = true;
    this.stopping.abort();
    return wasPlaying;
  }

  /** Ends at once, with no answer. */
  abandon(): void {
    this.stop();
    this.abandoning.abort();
  }

  /** @throws If the job cannot be played, or is abandoned. */
  async run(): Promise<Answer> {
    try {
      const answer = await Promise.race([this.playAll(), aborted(this.abandoning)]);
      if (!answer) throw new Error("cancelled");
      return answer;
    } finally {
      for (const { worker } of [this.leader, ...this.hands]) worker.terminate();
    }
  }

  private async playAll(): Promise<Answer> {
    const { leader, hands, followers } = this;
    const stopped = aborted(this.stopping);
    await leader.ready;
    while (!this.isStopped) {
      const wave = await leader.call("send", this.size);
      if (!wave) break;
      await Promise.race([this.playWave(wave), stopped]);
      if (this.isStopped) hands.forEach(({ worker }) => worker.terminate());
      const glimpse = await leader.call("receive", wave.parcels);
      if (glimpse) followers.onGlimpse(glimpse);
    }
    this.isStopped = true;
    followers.onFinishing();
    return leader.call("answer");
  }

  /** Puts each parcel that has been played in the place of the one that was sent. */
  private async playWave({ briefing, parcels, time }: Wave): Promise<void> {
    const { hands } = this;
    while (hands.length < Math.min(this.size, parcels.length)) hands.push(new Hand(this.recipe));
    const end = performance.now() + time;
    const waiting = parcels.entries();
    let played = 0;
    const work = async (hand: Hand): Promise<void> => {
      await hand.ready;
      for (const [number, parcel] of waiting) {
        if (performance.now() > end) return;
        parcels[number] = await hand.call("play", briefing, parcel);
        this.followers.onProgress(++played / parcels.length);
      }
    };
    await Promise.all(hands.map(work));
  }
}

function aborted({ signal }: AbortController): Promise<void> {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve()));
}
