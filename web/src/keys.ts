/** Keys, which are those of `ferromars watch` wherever a page allows. */

import type { Command } from "../generated/ferromars_web";
import { goToRound } from "./battle/transport";
import { byId, element, onClick } from "./dom";
import type { Playback } from "./playback";
import { showTool } from "./tools/tabs";
import type { Workbench } from "./workbench";

/** A key with no action is only listed, since something else handles it. */
type Binding = [key: string, meaning: string, act?: () => void];

function bindings(workbench: Workbench, playback: Playback): Binding[] {
  const click = (id: string) => (): void => byId(id).click();
  const go = (command: Command) => (): void => playback.go(command);
  const ask = (command: Command) => (): void => playback.ask(command);
  const look = (command: Command) => (): void => playback.look(command);
  const type = (id: string) => (): void => {
    showTool("inspect");
    byId<HTMLInputElement>(id).focus();
    byId<HTMLInputElement>(id).select();
  };
  const followNext = (): void => {
    const view = playback.frame?.view;
    if (!view) return;
    const step = view.following === "player" ? 1 : 0;
    playback.look({ followPlayer: (view.seat + step) % view.players.length });
  };
  return [
    ["Space", "Run or pause", click("run")],
    ["v", "Run backwards", click("run-back")],
    [".", "One instruction on", click("step")],
    [",", "One instruction back", click("step-back")],
    [">", "One cycle on", go("nextCycle")],
    ["<", "One cycle back", go("previousCycle")],
    ["+", "Faster", () => playback.shift(playback.gear + 1)],
    ["-", "Slower", () => playback.shift(playback.gear - 1)],
    ["Home", "To the start", click("to-start")],
    ["End", "To the end", click("to-end")],
    ["n", "The next round", () => goToRound(workbench, workbench.scene.round + 1)],
    ["p", "The previous round", () => goToRound(workbench, workbench.scene.round - 1)],
    ["g", "Go to a cycle", type("cycle")],
    ["a", "Go to an address or label; Shift-Enter breaks there", type("locate")],
    ["t", "Step this process", click("step-process")],
    ["o", "An extra cycle of this RVM", click("extra-cycle")],
    ["L", "Why did it lose?", click("why-lost")],
    ["D", "Go to the last death", ask("goToDeath")],
    ["R", "Who wrote this cell?", click("who-wrote")],
    ["W", "Go to its last change of any kind", ask("lastWrite")],
    ["j", "The next cell", look({ move: 1 })],
    ["k", "The previous cell", look({ move: -1 })],
    ["f", "Follow a player, or the next", followNext],
    ["F", "Follow the process here", click("follow-process")],
    ["b", "Stop at this cell", click("break-here")],
    ["w", "Stop on a write here", click("break-write")],
    ["d", "Stop on any death", click("break-death")],
    ["m", "Stop at lines marked ;break", click("break-marks")],
    ["c", "Clear all breakpoints", click("break-clear")],
    ["?", "These keys", click("keys")],
    ["z", "Zoom in", click("zoom-in")],
    ["Z", "Zoom out", click("zoom-out")],
    [
      "e",
      "Go to the editor",
      () => byId("editor").querySelector<HTMLElement>(".cm-content")?.focus(),
    ],
    ["Esc", "From the editor or a field, to the map"],
    ["Tab", "In the editor, a tab; or the completion that the arrows have chosen"],
    ["F1", "In the editor, explain this word"],
    ["F8", "In the editor, the next problem"],
    ["F9", "In the editor, a breakpoint"],
    ["Arrows", "On the map, move the cursor"],
  ];
}

export function setUpKeys(workbench: Workbench, playback: Playback): void {
  const all = bindings(workbench, playback);
  const entries = all.flatMap(([key, meaning]) => [
    element("dt", {}, element("kbd", {}, key)),
    element("dd", {}, meaning),
  ]);
  byId("key-list").replaceChildren(...entries);
  onClick("keys", () => byId<HTMLDialogElement>("key-help").showModal());

  addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      target.closest("dialog")
    )
      return;
    if (event.key === "Escape")
      return byId("maps").querySelector<HTMLElement>(".scroller")?.focus();
    const key = event.key === " " ? "Space" : event.key;
    const act = all.find(([bound]) => bound === key)?.[2];
    if (!act || isItsOwn(key, target)) return;
    event.preventDefault();
    act();
  });
}

/** Whether the element that has the focus has a use of its own for a key. */
function isItsOwn(key: string, target: HTMLElement): boolean {
  if (target.matches("[type=range]")) return key === "Home" || key === "End";
  if (target.matches("button, summary, [type=checkbox]")) return key === "Space";
  return target.isContentEditable || target.matches("input, select");
}
