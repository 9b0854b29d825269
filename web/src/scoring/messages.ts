/** What the page and its workers say to each other. */

export interface Briefing {
  module: WebAssembly.Module;
  scene: string;
  isRoundRobin: boolean;
}

/** The number of a match to play. The first order also has the briefing. */
export interface Order {
  match: number;
  briefing?: Briefing;
}

export type Report = { match: number; outcomes: Uint8Array } | { error: string };
