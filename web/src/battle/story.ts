/** The two lines that say what is happening. */

import type { Player } from "../../generated/ferromars_web";
import { byId, setText } from "../dom";
import type { Frame, Playback } from "../playback";
import { capitalised, counted, forThePage, number } from "../words";

export function setUpStory(playback: Playback): void {
  playback.answered.listen(() => byId("words").scrollIntoView({ block: "nearest" }));
  playback.drawn.listen((frame) => {
    const isRunning = playback.direction !== 0;
    let [headline, detail] = frame ? tell(frame, isRunning) : ["There is no battle to show.", ""];
    if (playback.problem !== null) {
      if (frame) headline = "This is the last version that assembled.";
      detail = playback.problem;
    }
    setText("headline", headline);
    setText("story", forThePage(detail));
    // A screen reader could not keep up with a run.
    setText("announcer", isRunning ? "Running." : `${headline} ${detail}`);
  });
}

function tell({ course, view }: Frame, isRunning: boolean): [headline: string, detail: string] {
  const altered = view.isAltered ? " An extra cycle has altered this round." : "";
  if (view.verdict) {
    const verdict = view.verdict.replace(/^a tie|^nobody/, capitalised);
    const ending = `${verdict} after ${counted(view.cycle, course.unit)}.${altered}`;
    return [ending, view.message ?? view.death ?? "Nobody lost a process."];
  }

  const names = new Intl.ListFormat("en").format(view.players.map((player) => player.name));
  const cells = course.sizes.reduce((sum, size) => sum + size);
  const aim = view.players.length === 1 ? "is alone in" : "fight for";
  const headline = `${names} ${aim} ${number(cells)} cells of memory.${altered}`;
  if (view.message) return [headline, view.message];
  if (isRunning || !view.next) {
    return [headline, view.players.map((player) => standing(player, cells)).join(" ")];
  }
  const [seat, { code, name, meaning }] = view.next;
  return [headline, `Next, ${view.players[seat]?.name} runs ${code} at ${name}. ${meaning}`];
}

function standing({ name, isAlive, processes, cells }: Player, whole: number): string {
  if (!isAlive) return `${name} is dead.`;
  return `${name} holds ${Math.round((100 * cells) / whole)}%, with ${counted(processes, "process")}.`;
}
