/** Who is in the battle: a tab for each seat, and the list to choose warriors from. */

import { builtIns } from "../../generated/ferromars_web";
import { badge, byId, element, onClick } from "../dom";
import type { Playback } from "../playback";
import { builtIn, type Machine, MOST_SEATS, type Warrior } from "../scene";
import type { Workbench } from "../workbench";

const BLANKS: Record<Machine, Warrior> = {
  mars: { file: "mine.red", source: ";redcode\n;name Mine\n;assert 1\n\nstart   jmp     start\n" },
  rvm: { file: "mine.war", source: "# name Mine\n\nstart:  j       start\n" },
};

export function setUpSeats(workbench: Workbench, playback: Playback): void {
  const show = (): void => showTabs(workbench, playback);
  workbench.changed.listen(show);
  workbench.seatChosen.listen(show);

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
  if (hadFocus) tabs[workbench.seat]?.focus();
  byId<HTMLButtonElement>("add-seat").disabled = warriors.length >= MOST_SEATS;
  byId<HTMLButtonElement>("remove-seat").disabled = warriors.length <= 1;
}

/** Offers the user's own warriors and the built-in ones. */
function choose(workbench: Workbench, take: (warrior: Warrior) => void): void {
  const dialog = byId<HTMLDialogElement>("chooser");
  const choice = (warrior: Warrior, summary: string): HTMLElement => {
    const onclick = (): void => {
      dialog.close();
      take(warrior);
    };
    return element(
      "button",
      { onclick },
      element("b", {}, warrior.file),
      element("span", { className: "quiet" }, summary),
    );
  };
  const own = workbench.shelf.list(workbench.scene.machine).map((warrior) => {
    const remove = element(
      "button",
      { className: "small", ariaLabel: `Delete ${warrior.file}` },
      "Delete",
    );
    const row = element("div", { className: "row" }, choice(warrior, ""), remove);
    remove.onclick = () => {
      if (!confirm(`Delete ${warrior.file} from this browser?`)) return;
      workbench.shelf.remove(warrior);
      row.remove();
    };
    return row;
  });
  byId("choices").replaceChildren(
    element("h3", {}, "Mine"),
    ...(own.length > 0
      ? own
      : [element("p", { className: "quiet" }, "Whatever you edit, open or drop is kept here.")]),
    element("h3", {}, "Built in"),
    ...builtIns(workbench.json).map(({ path, summary }) => choice(builtIn(path), summary)),
  );
  dialog.showModal();
}
