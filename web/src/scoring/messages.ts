/** What the page and its workers say to each other. */

/** All that is needed to make a trial. */
export interface Recipe {
  module: WebAssembly.Module;
  scene: string;
  isRoundRobin: boolean;
  margin?: number;
}

/** A parcel to play. A worker's first order also has the recipe. */
export interface Order {
  briefing: Uint8Array;
  parcel: Uint8Array;
  recipe?: Recipe;
}

export type Report = { played: Uint8Array } | { error: string };
