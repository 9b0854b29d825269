/** Plays parcels, off the page's own thread. */

import { initSync, Trial } from "../../generated/ferromars_web";
import { messageOf } from "../words";
import type { Order, Report } from "./messages";

let trial: Trial;

function play({ briefing, parcel, recipe }: Order): Report {
  try {
    if (recipe) {
      initSync({ module: recipe.module });
      trial = new Trial(recipe.scene, recipe.isRoundRobin, recipe.margin);
    }
    return { played: trial.play(briefing, parcel) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Order>) => postMessage(play(data)));
