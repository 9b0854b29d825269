/** Who is in the battle: a tab for each seat. */

import { badge, byId, element, onClick } from "../dom";
import type { Playback } from "../playback";
import { type Machine, MOST_SEATS, type Warrior } from "../scene";
import type { Workbench } from "../workbench";
import { choose } from "./chooser";

const BLANKS: Record<Machine, Warrior> = {
  mars: { file: "mine.red", source: ";redcode\n;name Mine\n;assert 1\n\nstart   jmp     start\n" },
  rvm: { file: "mine.war", source: "# name Mine\n\nstart:  j       start\n" },
};

export function setUpSeats(workbench: Workbench, playback: Playback): void {
  const show = (): void => showTabs(workbench, playback);
  workbench.changed.listen(show);
  workbench.seatChosen.listen(show);
  workbench.shelf.changed.listen(show);

  onClick("new", () => {
    workbench.place(BLANKS[workbench.scene.machine]);
    byId("editor").querySelector<HTMLElement>(".cm-content")?.focus();
  });
  onClick("choose", () => choose(workbench, (warrior) => workbench.place(warrior)));
  onClick("add-seat", () =>
    choose(workbench, (warrior) => {
      const { warriors } = workbench.scene;
      workbench.changeRules({ warriors: [...warriors, warrior] });
      workbench.chooseSeat(warriors.length);
    }),
  );
  onClick("remove-seat", () =>
    workbench.arrange({ warriors: workbench.scene.warriors.toSpliced(workbench.seat, 1) }),
  );
}

function showTabs(workbench: Workbench, playback: Playback): void {
  const { warriors } = workbench.scene;
  const list = byId("seats");
  const hadFocus = list.contains(document.activeElement);
  const tabs = warriors.map(({ file }, seat) => {
    const onclick = (): void => {
      workbench.chooseSeat(seat);
      playback.adjust({ followPlayer: seat });
    };
    const ariaPressed = String(seat === workbench.seat);
    return element("button", { onclick, ariaPressed }, badge(seat), element("span", {}, file));
  });
  list.replaceChildren(...tabs);
  const isOnlyHere = workbench.shelf.isOnlyHere(workbench.warrior);
  byId("download").classList.toggle("due", isOnlyHere);
  byId("download").title = isOnlyHere ? "This version is only in this browser" : "";
  if (hadFocus) tabs[workbench.seat]?.focus();
  byId<HTMLButtonElement>("add-seat").disabled = warriors.length >= MOST_SEATS;
  byId<HTMLButtonElement>("remove-seat").disabled = warriors.length <= 1;
}
