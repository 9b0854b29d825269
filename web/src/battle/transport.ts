/** The buttons and fields that move a round through time. */

import { byId, notify, onClick, setPressed, setText } from "../dom";
import { type Frame, type Playback, SPEEDS } from "../playback";
import { capitalised, messageOf, number } from "../words";
import type { Workbench } from "../workbench";

export function setUpTransport(workbench: Workbench, playback: Playback): void {
  onClick("run", () => playback.run(playback.direction === 0 ? 1 : 0));
  onClick("run-back", () => playback.run(playback.direction < 0 ? 0 : -1));
  onClick("step", () => playback.go("step"));
  onClick("step-back", () => playback.go("stepBack"));
  onClick("to-start", () => playback.go({ seek: 0 }));
  onClick("to-end", () => playback.go({ seek: Number.MAX_SAFE_INTEGER }));
  onClick("step-process", () => playback.go("stepProcess"));
  onClick("extra-cycle", () => playback.go("extraCycle"));
  onClick("who-wrote", () => playback.ask("whoWrote"));
  onClick("why-lost", () => {
    const loser = playback.frame && loserOf(playback.frame);
    if (typeof loser === "number") playback.ask({ whyLost: loser });
  });

  const speed = byId<HTMLInputElement>("speed");
  speed.max = String(SPEEDS.length - 1);
  speed.addEventListener("input", () => playback.shift(speed.valueAsNumber));
  onNumber("cycle", playback, (jumpTo) => playback.go({ jumpTo }));
  onNumber("round", playback, (round) => goToRound(workbench, round));
  byId("cycle").addEventListener("focus", () => playback.run(0));

  playback.drawn.listen((frame) => {
    setText("run", playback.direction === 0 ? "Run" : "Pause");
    setPressed("run-back", playback.direction < 0);
    speed.value = String(playback.gear);
    speed.ariaValueText = `${number(playback.speed)} cycles a second`;
    setText("speed-text", `${number(playback.speed)}/s`);
    showNumber("round", workbench.scene.round);
    if (!frame) return;
    setText("unit", capitalised(frame.course.unit));
    showNumber("cycle", frame.view.cycle);
    byId("extra-cycle").hidden = frame.view.network.length === 0;
    const loser = frame.view.players[loserOf(frame) ?? -1];
    byId<HTMLButtonElement>("why-lost").disabled = !loser;
    byId("why-lost").title = loser ? `${loser.name} loses this round` : "Nobody loses this round";
  });
}

export function goToRound(workbench: Workbench, round: number): void {
  try {
    workbench.changeRules({ round: Math.max(1, round) });
  } catch (error) {
    notify(`That round cannot be shown: ${messageOf(error)}.`);
  }
}

/** The chosen player if it loses, or else the first that does. */
function loserOf({ course, view }: Frame): number | undefined {
  return course.losers.includes(view.seat) ? view.seat : course.losers[0];
}

function onNumber(id: string, playback: Playback, act: (value: number) => void): void {
  const MOST = 1e9;
  const field = byId<HTMLInputElement>(id);
  field.addEventListener("change", () => {
    if (field.value !== "") act(Math.min(Math.max(1, Math.floor(field.valueAsNumber)), MOST));
    // The number may have been refused, or be past the end.
    delete field.dataset.shown;
    playback.redraw();
  });
}

/** A field is rewritten only when its number changes, which spares what is being typed there. */
function showNumber(id: string, value: number): void {
  const field = byId<HTMLInputElement>(id);
  const text = String(value);
  if (field.dataset.shown !== text || field !== document.activeElement) field.value = text;
  field.dataset.shown = text;
}
