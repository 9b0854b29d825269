/** Plays matches, off the page's own thread. */

import { initSync, Trial } from "../../generated/ferromars_web";
import { messageOf } from "../words";
import type { Order, Report } from "./messages";

let trial: Trial;

function play({ match, briefing }: Order): Report {
  try {
    if (briefing) {
      initSync({ module: briefing.module });
      trial = new Trial(briefing.scene, briefing.isRoundRobin);
    }
    return { match, outcomes: trial.play(match) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Order>) => postMessage(play(data)));
