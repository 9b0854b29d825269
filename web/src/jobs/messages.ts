/** What the page and its workers say to each other. */

import type { Answer, Glimpse, Question } from "../../generated/ferromars_web";

/** All that is needed to make a job. */
export interface Recipe {
  module: WebAssembly.Module;
  scene: string;
  question: Question;
}

export interface Wave {
  briefing: Uint8Array;
  parcels: Uint8Array[];
  /** The milliseconds after which no more parcels should be begun. */
  time: number;
}

/** What a worker can be asked to do. */
export interface Services {
  start(recipe: Recipe): void;
  send(workers: number): Wave | undefined;
  play(briefing: Uint8Array, parcel: Uint8Array): Uint8Array;
  /** Each parcel is as it was played, or else as it was sent. */
  receive(parcels: Uint8Array[]): Glimpse | undefined;
  answer(): Answer;
}

export interface Call {
  service: keyof Services;
  values: unknown[];
}

export type Reply = { value: unknown } | { error: string };
